package cli

func telnetService(*runCommand) service { return service{} }
