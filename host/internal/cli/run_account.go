package cli

import "github.com/spf13/cobra"

func accountService(*runCommand) service { return service{} }

func accountCommands(Extensions) []*cobra.Command { return nil }
