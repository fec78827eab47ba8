"""The error that blames the call rather than the program."""


class InputError(ValueError):
    """A wrong argument or an unreadable file. The command line prints it and exits with status 2."""
