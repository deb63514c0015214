package cli

import "github.com/spf13/cobra"

func recordService(*runCommand) service { return service{} }

func recordCommands(Extensions) []*cobra.Command { return nil }
