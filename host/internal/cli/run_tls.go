package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/host/internal/api"
)

var byteOrderMark = []byte("\uFEFF")

// tlsFlags say how the host's ports may be reached.
type tlsFlags struct {
	run               *runCommand
	certFile, keyFile string

	mutex       sync.Mutex
	certificate *tls.Certificate
	read        time.Time
}

func newTLSFlags(run *runCommand) *tlsFlags {
	f, flags := &tlsFlags{run: run}, run.command.Flags()
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS in place of HTTP, with the certificate chain in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the private key of --tls-cert, in a PEM `file`")
	flags.StringSlice("allow-host", nil, "answer HTTP requests for this host `name`, or * for any; may be repeated (default: localhost on loopback, else any)")
	return f
}

func (run *runCommand) httpOptions() api.Options {
	hosts, _ := run.command.Flags().GetStringSlice("allow-host") // it is defined above
	return api.Options{TLS: run.tls, Hosts: hosts}
}

func (f *tlsFlags) check() error {
	if (f.certFile == "") != (f.keyFile == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	for _, name := range f.run.httpOptions().Hosts {
		if name != "*" && (name == "" || strings.ContainsAny(name, "/* ")) {
			return fmt.Errorf("--allow-host takes a name such as world.example.org, or *, not %q", name)
		}
	}
	return nil
}

func (f *tlsFlags) prepare(context.Context) error {
	if f.certFile == "" {
		return nil
	}
	f.run.tls = &tls.Config{GetCertificate: f.current}
	return f.load()
}

func (f *tlsFlags) load() error {
	f.read = time.Now()
	chain, badChain := os.ReadFile(f.certFile)
	key, badKey := os.ReadFile(f.keyFile)
	certificate, err := tls.X509KeyPair(bytes.TrimPrefix(chain, byteOrderMark), bytes.TrimPrefix(key, byteOrderMark))
	if err := cmp.Or(badChain, badKey, err); err != nil {
		return fmt.Errorf("the certificate %s and the key %s cannot be used: %w", f.certFile, f.keyFile, err)
	}
	f.certificate = &certificate
	return nil
}

// current reads the files again now and then, so that a renewal needs no restart.
func (f *tlsFlags) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if time.Since(f.read) >= time.Minute {
		if err := f.load(); err != nil {
			f.run.logger.Warn("keeping the certificate that was read before", "error", err)
		}
	}
	return f.certificate, nil
}
