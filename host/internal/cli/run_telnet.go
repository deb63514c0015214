package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/telnet"
)

// telnetPort is one of the two flags, and its server.
type telnetPort struct {
	run           *runCommand
	flag, address string
	secure        bool
	server        *telnet.Server
}

func telnetService(run *runCommand) service {
	plain, secure := &telnetPort{run: run, flag: "telnet"}, &telnetPort{run: run, flag: "telnet-tls", secure: true}
	flags := run.command.Flags()
	flags.StringVar(&plain.address, plain.flag, "", "let people in by telnet at this `address`, such as 127.0.0.1:4000")
	flags.StringVar(&secure.address, secure.flag, "", "let people in by telnet over TLS at this `address`; needs --tls-cert")
	return service{
		check:   func() error { return cmp.Or(plain.check(), secure.check()) },
		prepare: func(ctx context.Context) error { return cmp.Or(plain.listen(ctx), secure.listen(ctx)) },
		start:   func(context.Context, *hosting.Host) error { return cmp.Or(plain.serve(), secure.serve()) },
		stop:    func() error { return errors.Join(plain.close(), secure.close()) },
	}
}

func (p *telnetPort) check() error {
	switch _, _, err := net.SplitHostPort(p.address); {
	case p.address == "":
	case err != nil:
		return fmt.Errorf("--%s takes host:port, such as 127.0.0.1:4000: %w", p.flag, err)
	case p.secure && p.run.command.Flag("tls-cert").Value.String() == "":
		return fmt.Errorf("--%s needs --tls-cert and --tls-key", p.flag)
	}
	return nil
}

func (p *telnetPort) listen(ctx context.Context) (err error) {
	if p.address == "" {
		return nil
	}
	var secure *tls.Config
	if p.secure {
		secure = p.run.tls
	}
	if p.server, err = telnet.Listen(ctx, p.address, secure, p.run.logger); err != nil {
		return fmt.Errorf("%w: choose another address with --%s", err, p.flag)
	}
	return nil
}

func (p *telnetPort) serve() error {
	if p.server == nil {
		return nil
	} else if p.run.people == nil {
		return fmt.Errorf("--%s: this host has no sessions to let people in to", p.flag)
	}
	p.server.Serve(p.run.people)
	p.run.logger.Info("listening", p.flag, p.server.Address())
	if host, _, _ := net.SplitHostPort(p.server.Address()); !p.secure && !net.ParseIP(host).IsLoopback() {
		p.run.logger.Warn("telnet sends passwords over the network as they are typed: prefer --telnet-tls")
	}
	return nil
}

func (p *telnetPort) close() error {
	if p.server == nil {
		return nil
	}
	return p.server.Close()
}
