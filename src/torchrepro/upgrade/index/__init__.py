"""The API index: what each release of a library defines, read from its wheel without running any of it."""
