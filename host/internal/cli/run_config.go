package cli

import "github.com/spf13/cobra"

func configService(*runCommand) service { return service{} }

func initCommands(Extensions) []*cobra.Command { return nil }
