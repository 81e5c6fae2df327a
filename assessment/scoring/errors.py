class InputError(ValueError):
    """The input is at fault. The message is written for the person who supplied it."""


class NoRowsError(InputError):
    """A file is empty, or has no row that counts."""


def counted(number: int, noun: str) -> str:
    """For messages: “1 row”, “1,200 rows”."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
