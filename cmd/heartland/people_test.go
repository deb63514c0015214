package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestPeopleComeByTLSAndAreNotContent(t *testing.T) {
	folder := t.TempDir()
	selfSigned(t, folder)
	in := func(name string) string { return filepath.Join(folder, name) }
	h := startHost(t, "--data", in("data"), "--bots", "0", "--tls-cert", in("cert.pem"), "--tls-key", in("key.pem"), "--telnet-tls", "127.0.0.1:0", "--linger", "1h")
	url, address := regexp.MustCompile(`https://127.0.0.1:\d+`).FindString(h.greeting), regexp.MustCompile(`telnet-tls=(\S+)`).FindStringSubmatch(h.greeting)[1]
	admin := func(arguments ...string) string {
		t.Helper()
		return succeed(t, append(arguments, "--host", url, "--ca-file", in("cert.pem"), "--token-file", in("data/admin.token"))...)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(readFile(t, in("cert.pem")))
	pipe := func(lines, want string) {
		t.Helper()
		conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: roots})
		check(t, err)
		defer func() { _ = conn.Close() }()
		check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		fmt.Fprintln(conn, lines)
		check(t, conn.CloseWrite())
		if text, err := io.ReadAll(conn); !strings.Contains(string(text), want) {
			t.Fatalf("no %q, %v, in:\n%s", want, err, text)
		}
	}
	admin("region", "create", "Town")
	const build = "\nlong enough\nlong enough\nteleport Town\nrez box --label keepsake\ntake keepsake\n"
	pipe("register Bob"+build+"quit", "You take")
	pipe("register Ann"+build+"rez box --label statue\nsessions", "telnet+tls") // her avatar lingers

	admin("export", "--region", "Town", in("town.oar"))
	admin("region", "create", "Copy")
	admin("import", in("town.oar"), "--region", "Copy")
	if listed := admin("object", "list", "--region", "Copy"); !strings.Contains(listed, "statue") || strings.Count(listed, "\n") != 2 {
		t.Errorf("the export had:\n%s", listed)
	}
	admin("import", in("town.oar"), "--region", "Town", "--replace")
	admin("object", "delete", "--region", "Town", "--parcel", "1")
	admin("object", "delete", "--region", "Town", "--all")
	for _, name := range []string{"Ann", "Bob"} {
		pipe("login "+name+"\nlong enough\nlook statue\ndrop keepsake", "You see no \"statue\" here.\r\n"+name+"@Town> \r\nYou drop keepsake")
		admin("object", "delete", "--region", "Town", "--box", "0,0,0,256,256,99")
	}
}
