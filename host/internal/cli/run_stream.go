package cli

import "github.com/spf13/cobra"

func streamService(*runCommand) service { return service{} }

func botCommands(Extensions) []*cobra.Command { return nil }
