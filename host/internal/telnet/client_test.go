package telnet

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/host/internal/link"
)

const typist = `
set timeout 60
set stty_init "rows 30 columns 50"
proc await {text} { expect -exact $text {} timeout { exit 1 } eof { exit 1 } }
spawn telnet 127.0.0.1 %s
await "> "
send "secrex\177t\r"
await "=secret\r\n> "
send "hidden\r"
await "=hidden\r\n> "
send "shown\r"
await "=shown\r\n> "
send "quit\r"
expect eof
`

func TestWithTheTelnetProgram(t *testing.T) {
	for _, program := range []string{"expect", "telnet"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip(err)
		}
	}
	s := listen(t, func(ctx context.Context, l link.Link) {
		say(l, fmt.Sprint(l.Info().Terminal, " ", l.Info().Width))
		parrot(ctx, l)
	})
	_, port, _ := net.SplitHostPort(s.Address())
	command := exec.CommandContext(t.Context(), "expect", "-c", fmt.Sprintf(typist, port))
	command.Env = append(os.Environ(), "TERM=xterm")
	output, err := command.CombinedOutput()
	got := strings.ReplaceAll(string(output), "\r", "")
	if err != nil || !strings.Contains(got, "=secret\n> \n=hidden\n> shown\n=shown\n> quit\n") || !strings.Contains(got, "ansi 50\n") {
		t.Errorf("%v:\n%q", err, output)
	}
}
