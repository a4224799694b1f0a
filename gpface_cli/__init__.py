"""The `gpface` command. It only parses, calls and prints."""
