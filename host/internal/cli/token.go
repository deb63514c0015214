package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/remote"
)

const (
	tokenFile     = "admin.token"
	tokenVariable = "HEARTLAND_TOKEN"
	caVariable    = "HEARTLAND_CA_FILE"
)

// adminToken reads a data folder's token, or makes one. An ephemeral host takes the
// environment's if there is one. Only a new token may be shown.
func adminToken(folder string) (token string, isNew bool, err error) {
	if folder == "" {
		token = strings.TrimSpace(os.Getenv(tokenVariable))
		return cmp.Or(token, rand.Text()), token == "", nil
	}
	path := filepath.Join(folder, tokenFile)
	if token, err = readToken(path); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", false, err
	}
	token = rand.Text()
	if err = file.Chmod(0o600); err == nil { // an emptied file has a mode of its own
		_, err = fmt.Fprintln(file, token)
	}
	return token, true, errors.Join(err, file.Sync(), file.Close())
}

func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	return strings.Trim(string(text), "\uFEFF \t\r\n"), err
}

// hostFlags reach a running host.
type hostFlags struct{ address, tokenFile, caFile string }

func (f *hostFlags) add(command *cobra.Command, defaultAddress string) {
	flags := command.PersistentFlags()
	flags.StringVar(&f.address, "host", defaultAddress, "the `URL` of a running host")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the token from this `file` (default: "+tokenVariable+", or for the default host, "+defaultData+"/"+tokenFile+")")
	flags.StringVar(&f.caFile, "ca-file", "", "for https, trust the authorities in this PEM `file` in place of the system's (default: "+caVariable+")")
}

func (f *hostFlags) connect() (_ *remote.Client, err error) {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if f.tokenFile != "" {
		token, err = readToken(f.tokenFile)
	} else if token == "" && strings.TrimPrefix(f.address, "http://") == defaultListen {
		// Only for the default host, so that the token is never sent elsewhere unasked.
		token, _ = readToken(filepath.Join(defaultData, tokenFile))
	}
	if err != nil {
		return nil, err
	} else if token == "" {
		return nil, fmt.Errorf("there is no token: give the host's %s with --token-file, or set %s", tokenFile, tokenVariable)
	}
	client, err := remote.New(f.address, token)
	if path := cmp.Or(f.caFile, os.Getenv(caVariable)); err == nil && path != "" {
		text, err := os.ReadFile(path)
		authorities := x509.NewCertPool()
		if err != nil || !authorities.AppendCertsFromPEM(bytes.TrimPrefix(text, byteOrderMark)) {
			return nil, cmp.Or(err, fmt.Errorf("%s has no certificate in PEM form", path))
		}
		client.Trust(authorities)
	}
	return client, err
}
