package cli

import "github.com/spf13/cobra"

func gridService(*runCommand) service { return service{} }

func gridCommands(Extensions) []*cobra.Command { return nil }
