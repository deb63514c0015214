package cli

import "github.com/spf13/cobra"

func profileService(*runCommand) service { return service{} }

func profileCommands(Extensions) []*cobra.Command { return nil }
