package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/heartland-sim/heartland/host/internal/account"
)

// readNewPassword asks twice on a terminal, and otherwise takes the first line of the input.
func readNewPassword(command *cobra.Command) (string, error) {
	read := func() (string, error) { return firstLine(command.InOrStdin()) }
	if file, isFile := command.InOrStdin().(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		state, err := term.GetState(int(file.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(file.Fd()), state) }() // or an interrupt would leave the echo off
		read = func() (string, error) { return askTwice(int(file.Fd()), command.ErrOrStderr()) }
	}
	var password string
	done := make(chan error, 1)
	go func() {
		var err error
		password, err = read()
		done <- cmp.Or(err, account.CheckPassword(password))
	}()
	select {
	case err := <-done:
		return password, err
	case <-command.Context().Done():
		return "", command.Context().Err()
	}
}

func firstLine(in io.Reader) (string, error) {
	line, err := bufio.NewReader(io.LimitReader(in, 2*account.MaxPasswordBytes)).ReadString('\n')
	if line == "" {
		return "", fmt.Errorf("standard input has no password: %w", err)
	}
	return strings.TrimRight(strings.TrimPrefix(line, string(byteOrderMark)), "\r\n"), nil
}

func askTwice(terminal int, out io.Writer) (string, error) {
	var answers [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		fmt.Fprint(out, prompt)
		answer, err := term.ReadPassword(terminal)
		fmt.Fprintln(out)
		if answers[i] = string(answer); err != nil {
			return "", err
		}
	}
	if answers[0] != answers[1] {
		return "", errors.New("the two passwords differ")
	}
	return answers[0], nil
}
