"""What can go wrong. The messages are those of the command line."""


class Error(Exception):
    """A computation failed, or a file could not be written."""


class InputError(Error, ValueError):
    """The experiment, its data, its network or an observation cannot be used."""


class ExperimentWarning(UserWarning):
    """The run will probably not do what you expect, as with a step past the critical one."""


class OutputWarning(UserWarning):
    """A figure or table was made, but cannot show something, such as a character that its font lacks."""
