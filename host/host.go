// Package host is the process around regions. [Main] gives any Go program the whole
// heartland command line, with its own plug-ins added.
package host

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/cli"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// Plugin extends a host. Every field may be left unset.
type Plugin struct {
	// Definitions are its namespaces, behaviours, types and templates.
	Definitions []region.Definition
	// Setup is called for each region and instance as it opens, before its objects load,
	// to add listeners and systems.
	Setup func(*region.Scene) error
	// Ready is called once by the run command, when the regions have loaded and before their first beat.
	Ready func(context.Context, *Host) error
	// Play is its commands for people, flavors, character factory and message hooks.
	Play play.Rules
	// Commands join the command line. An error before a command's RunE starts, such as
	// one from its Args, is wrong usage.
	Commands []*cobra.Command
}

// Main runs the command line and exits: with 0 on success, 1 on failure and 2 on wrong
// usage. SIGINT or SIGTERM asks for a clean stop, and a second one ends the process at once.
func Main(plugins ...Plugin) {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore)
	var extensions cli.Extensions
	for _, plugin := range plugins {
		extensions.Commands = append(extensions.Commands, plugin.Commands...)
		extensions.Definitions = append(extensions.Definitions, plugin.Definitions...)
		extensions.Rules = append(extensions.Rules, plugin.Play)
		if plugin.Setup != nil {
			extensions.Setup = append(extensions.Setup, plugin.Setup)
		}
		if plugin.Ready != nil {
			extensions.Ready = append(extensions.Ready, plugin.Ready)
		}
	}
	os.Exit(cli.Execute(ctx, extensions, os.Args[1:], os.Stdout, os.Stderr))
}
