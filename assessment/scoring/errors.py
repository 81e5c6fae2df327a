class InputError(ValueError):
    """The input is at fault. The message is written for the person who supplied it."""
