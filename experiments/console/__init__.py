"""The subcommands of `crowdlab`, one module each."""
