"""Forms. Those for a definition only gather text: the study file's rules do the checking."""
