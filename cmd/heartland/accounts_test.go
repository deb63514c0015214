package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// selfSigned writes cert.pem and key.pem, for 127.0.0.1.
func selfSigned(t *testing.T, folder string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func TestUsersAreManagedOverTLSAndSurviveAKill(t *testing.T) {
	config := writeFile(t, "host.toml", []byte("data = 'data'\nbots = 0\ntls-cert = 'cert.pem'\ntls-key = 'key.pem'\n"))
	folder, url := filepath.Dir(config), ""
	selfSigned(t, folder)
	start := func() *liveHost {
		h := startHost(t, "--config", config)
		url = regexp.MustCompile(`https://127.0.0.1:\d+`).FindString(h.greeting)
		return h
	}
	step := func(line, input string, status int, want string) string {
		t.Helper()
		reach := []string{"--host", url, "--ca-file", filepath.Join(folder, "cert.pem"), "--token-file", filepath.Join(folder, "data", "admin.token")}
		words := strings.Split(line, " ")
		command := program(t, append(append(words[:2:2], reach...), words[2:]...)...)
		command.Stdin = strings.NewReader(input)
		output, _ := command.CombinedOutput()
		if got := strings.Join(strings.Fields(string(output)), " "); command.ProcessState.ExitCode() != status || !strings.Contains(got, want) {
			t.Fatalf("%s: exit %d with %q, want %d and %q", line, command.ProcessState.ExitCode(), got, status, want)
		}
		return string(output)
	}
	const id = "11111111-1111-4111-8111-111111111111"
	h := start()
	step("user list --ca-file=", "", 1, "--ca-file")
	step("user add Ada long-enough", "", 2, "the password is asked for")
	step("user add Ada", "short\n", 1, "at least 8")
	step("user defaults --role visitor --alias n=north --alias l= --login-command who", "", 0, `aliases.i "inventory" aliases.n "north" login_commands ["who"]`)
	step("user add Ada", "long enough\r\n", 0, `role "visitor"`)
	step("user add ada --no-password", "", 1, "is taken")
	step("user password ada", "another password", 0, "password_set")
	step("user bind ada "+id, "", 0, `owners ["`+id)
	step("user group add ada "+id, "", 0, `groups ["`+id)
	step("user registration closed", "", 0, "open false")
	token := " --token-file " + writeFile(t, "token", []byte(step("token create ada --label script", "", 0, "hl1_")))
	step("user list"+token, "", 1, "only an admin")
	step("region list"+token, "", 0, "256x256")
	step("user role ada admin", "", 0, `role "admin"`)

	h.stop(os.Kill)
	start()
	step("user list"+token, "", 0, "Ada admin")
	step("user defaults", "", 0, "open false")
	step("token revoke ada "+strings.Fields(step("token list ada", "", 0, "never script"))[4], "", 0, "")
	step("user list"+token, "", 1, "refused the token")
	step("user delete ada", "", 0, "")
	step("user show ada", "", 1, `no user named "ada"`)
}

func TestInitWritesAConfigThatRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "heartland.toml")
	succeed(t, "init", path)
	written := readFile(t, path)
	if got := try(t, "init", path); got.status != 1 || string(readFile(t, path)) != string(written) {
		t.Errorf("a second init gave %+v", got)
	}
	data := filepath.Join(filepath.Dir(path), "heartland-data")
	if succeed(t, "run", "--config", path, "--ticks", "1", "--ephemeral"); readable(data) {
		t.Error("--ephemeral lost to the file")
	}
	if succeed(t, "run", "--config", path, "--ticks", "1"); !readable(data) {
		t.Error("the data folder is not beside the file")
	}
	path = writeFile(t, "bad.toml", []byte("ticks = 3\nfast = true\nhz = 500\nephemeral = true\n"))
	if got := try(t, "run", "--config", path); got.status != 2 || !strings.Contains(got.stderr, "bad.toml:3: --hz must be from 1 to 120") {
		t.Errorf("got %+v", got)
	}
	if got := reported[summary](t, "run", "--config", path, "--hz", "20"); got.Ticks != 3 {
		t.Errorf("got %+v", got)
	}
}

func readable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
