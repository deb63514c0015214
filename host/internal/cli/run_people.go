package cli

func peopleService(*runCommand) service { return service{} }
