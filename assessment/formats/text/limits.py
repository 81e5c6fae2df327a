"""The most that one upload may hold. Each limit lies well above a full CAFA6 submission."""

from dataclasses import dataclass

from assessment.scoring.errors import InputError

GB = 10**9

UPLOAD_BYTES = 20 * GB
EXPANDED_BYTES = 40 * GB
PARQUET_BYTES = 4 * GB  # a packed one is unpacked to disk, since its index is at the end
MATRIX_BYTES = 300_000_000  # read into memory: JSON, and SPROF-GO's full output
ROWS = 500_000_000
ARCHIVE_MEMBERS = 50_000
ARCHIVE_DEPTH = 2
MODELS = 3
LINE_BYTES = 1_000_000
REPEATS = 100  # of the same lines, on average, in one stretch of a large file

_FEWER = "Leave out the predictions with the lowest scores."
_FIRST_CHECK, _BETWEEN_CHECKS, _STRETCH = 2_000_000, 30_000_000, 250_000


@dataclass
class Budget:
    """What one upload has expanded to so far."""

    name: str
    size: int = 0
    rows: int = 0
    members: int = 0
    _next_check: int = _FIRST_CHECK

    def check_declared(self, size: int = 0, rows: int = 0) -> None:
        """Refuse what an index declares, without reading it."""
        if self.size + size > EXPANDED_BYTES:
            raise InputError(
                f"{self.name} expands to more than {EXPANDED_BYTES // GB} GB. {_FEWER}"
            )
        if self.rows + rows > ROWS:
            raise InputError(f"{self.name} has more than {ROWS:,} rows. {_FEWER}")

    def spend(self, size: int = 0, rows: int = 0, members: int = 0) -> None:
        self.check_declared(size, rows)
        self.size, self.rows, self.members = (
            self.size + size,
            self.rows + rows,
            self.members + members,
        )
        if self.members > ARCHIVE_MEMBERS:
            raise InputError(f"{self.name} holds more than {ARCHIVE_MEMBERS:,} files. Join them.")

    def spend_text(self, text: bytes) -> bytes:
        self.spend(size=len(text))
        if self.is_due_for_repeat_check():
            lines = text[-_STRETCH:].split(b"\n")
            self.refuse_repeats(len(lines), len(set(lines)))
        return text

    def is_due_for_repeat_check(self) -> bool:
        if is_due := self.size >= self._next_check:
            self._next_check = self.size + _BETWEEN_CHECKS
        return is_due

    def refuse_repeats(self, lines: int, distinct: int) -> None:
        """Refuse a compression bomb. Its ratio would not show it: real files shrink as much."""
        if lines > REPEATS * distinct:
            raise InputError(
                f"{self.name} keeps repeating the same lines, more than {REPEATS} times each. "
                "Write each prediction once."
            )
