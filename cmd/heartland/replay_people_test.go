package main

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// visitor is a person at a telnet client.
type visitor struct {
	t     *testing.T
	line  net.Conn
	shown *bufio.Reader
}

func visit(t *testing.T, address string) *visitor {
	line, err := net.Dial("tcp", address)
	check(t, err)
	t.Cleanup(func() { _ = line.Close() })
	return &visitor{t, line, bufio.NewReader(line)}
}

// does types lines, each followed by some text that it must bring, and returns what the last brought.
func (v *visitor) does(linesAndAnswers ...string) (shown string) {
	v.t.Helper()
	for i := 0; i < len(linesAndAnswers); i += 2 {
		check(v.t, v.line.SetDeadline(time.Now().Add(time.Minute)))
		_, err := fmt.Fprint(v.line, linesAndAnswers[i], "\r\n")
		check(v.t, err)
		for shown = ""; !strings.Contains(shown, linesAndAnswers[i+1]); {
			next, err := v.shown.ReadByte()
			if shown += string(next); err != nil {
				v.t.Fatalf("%q did not bring %q, but %q: %v", linesAndAnswers[i], linesAndAnswers[i+1], shown, err)
			}
		}
	}
	return shown
}

func TestARecordingOfPeopleReplays(t *testing.T) {
	const password = "correct horse battery staple"
	data := t.TempDir()
	h := startHost(t, "--data", data, "--bots", "10", "--workers", "1", "--hz", "45", "--telnet", "127.0.0.1:0")
	address := regexp.MustCompile(`telnet\S*?(127.0.0.1:\d+)`).FindStringSubmatch(h.greeting)
	if address == nil {
		t.Fatal(h.greeting)
	}
	reach := []string{"--host", h.url, "--token-file", filepath.Join(data, "admin.token")}
	logIn := func(name string) *visitor {
		v := visit(t, address[1])
		v.does("login "+name, "assword", password, "You are ")
		return v
	}
	var recordings []recordingInfo
	record := func(region string) {
		started := reported[recordingInfo](t, append([]string{"record", "start", "--duration", "1h", "--region", region}, reach...)...)
		for started.Ticks == 0 {
			time.Sleep(10 * time.Millisecond)
			h.request("GET", "/recordings/"+started.ID, nil, &started)
		}
		recordings = append(recordings, started)
	}
	for _, name := range []string{"Ann", "Bob"} {
		if status := h.request("POST", "/users", jsonObject{"name": name, "password": password, "role": "admin"}, nil); status != 201 {
			t.Fatal(status)
		}
	}
	succeed(t, append([]string{"region", "create", "Annex"}, reach...)...)

	// Ann is in the snapshot, seated and laden. Bob comes after it.
	ann := logIn("Ann")
	ann.does("rez torus --label ring", "You rez", "take ring", "You take", "teleport Demo", "Ann@Demo", "rez box --label stool", "You rez", "sit stool", "You sit")
	record("Demo")
	record("Annex")
	bob := logIn("Bob")
	bob.does("rez sphere --label ball", "You rez", "take ball", "You take", "teleport Demo", "Bob@Demo", "say Hello", "Hello", "drop ball", "You drop")
	ann.does("stand", "You stand", "shout Welcome", "Welcome", "give ring to Bob", "You give", "go north 2", "You set out", "teleport 128,128,300", "Ann@Demo",
		"fly", "You are flying", "go north 2", "You have arrived", "go up", "You head", "stop", "You stop")
	bob.does("wear ring", "You wear", "rez box --label crate", "You rez", "link ball to crate", "2 parts", "set crate physical true", "You set",
		"move crate by 0,0,2", "You move", "go east 1", "You set out", "teleport Annex", "Bob@Annex", "remove ring", "You take off", "drop ring", "You drop")
	ann.does("parcel name Green", "Green", "flavor gallery", "gallery", "teleport Annex", "Ann@Annex", "flavor arena --avatar bot --commands look,go,stop,say", "arena")
	bob.does("teleport Demo", "Bob@Demo", "go south 1", "You set out", "players new Rob", "You are Rob", "quit", "Goodbye")
	ann.does("teleport Demo", "Ann@Demo", "flavor standard", "standard", "delete stool", "You delete", "home", "Ann@workroom", "teleport Annex", "Ann@Annex")
	ann.does("teleport Demo at 254,128,30", "Ann@Demo", "go east", "You head")
	for !strings.Contains(ann.does("say Nearly over the edge", "> "), "Ann@Annex") {
		time.Sleep(50 * time.Millisecond)
	}
	logIn("Bob").does("go west 1", "You set out", "quit", "Goodbye")

	for _, started := range recordings {
		path := filepath.Join(t.TempDir(), "people.hlr")
		saved := reported[recordingInfo](t, append([]string{"record", "stop", started.ID}, reach...)...)
		succeed(t, append([]string{"record", "fetch", saved.ID, path}, reach...)...)
		got := reported[struct {
			Matches  bool
			Ticks    uint64
			Warnings []string
		}](t, "replay", path, "--workers", "3")
		if !got.Matches || got.Ticks != saved.Ticks || len(got.Warnings) > 0 {
			t.Errorf("replayed %+v of %d ticks", got, saved.Ticks)
		}
	}
}
