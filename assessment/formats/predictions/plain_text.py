"""Know a small file of plain rows: a target, a term and a score, each beyond doubt.

Such rows can be read in only one way, and none can be refused. So any one stands for all in
finding the file's layout, and they can be checked later, with those of other files.
"""

import re
from dataclasses import dataclass
from itertools import permutations

from assessment.formats.text.layout import FREE_TEXT, SEPARATORS, Layout, first_lines
from assessment.formats.text.terms import TermIds

PLAIN_BYTES = 1 << 20  # in a larger file, matching every row would cost more than it saves

_HEADING_LINES = 20
# Not what could pass for a term, as NP_001234 and Kaggle's “Text” could.
_TARGET = (
    rf"(?!(?:{FREE_TEXT}|[A-Za-z]++_\d{{4,}}+)[^\w.-])"
    r"(?:(?:sp|tr)\|\w{1,99}+\|\w{0,99}+|[A-Za-z][\w.-]{0,99}+)"
)
_SCORE = r"(?:0?\.\d{1,99}+|[1-9](?:\.\d{1,99}+)?[eE]-0?[1-9]\d?|1(?:\.0{0,99}+)?|0)"  # 0 to 1
# With the score first, a 0 or a 1 could pass for the number of its row.
_ORDERS = [order for order in permutations(("target", "term", "score")) if order[0] != "score"]
_ENDING = re.compile(rb"(END\r?\n)?(?:\r?\n)*")


@dataclass(frozen=True, eq=False)
class Form:
    """An order of columns, with a separator."""

    rows: re.Pattern[bytes]
    example: str
    layout: Layout  # of such rows with no heading


@dataclass(frozen=True)
class PlainText:
    """A heading without terms, plain rows, and perhaps END."""

    form: Form
    heading: list[str]
    rows: bytes
    row_count: int
    line_count: int
    has_end: bool

    @property
    def first_row(self) -> str:
        return self.rows[: self.rows.index(b"\n")].decode()


class PlainForms:
    """For an ontology whose IDs are all a prefix and a number."""

    def __init__(self, ids: TermIds) -> None:
        prefixes = "|".join(ids.prefixes)
        self._term = re.compile(rf"(?i:{prefixes})[:_]\d".encode())
        self._underscored_term = re.compile(rf"(?i:{prefixes})_\d".encode())
        patterns = {"target": _TARGET, "term": rf"(?:{prefixes}):\d{{1,99}}+", "score": _SCORE}
        cells = {"target": "T1", "term": f"{ids.prefixes[0]}:1", "score": "0.5"}
        self._forms = [
            Form(
                # Before Python 3.11.5, `++` on a group also takes the start of a row that fails.
                re.compile(
                    rf"(?>(?:{separator.join(map(patterns.__getitem__, order))}\r?\n)+)".encode()
                ),
                separator.join(cells[role] for role in order),
                Layout(
                    separator,
                    {role: order.index(role) for role in cells},
                    tuple(cells),
                    seen=frozenset(range(len(cells))),
                ),
            )
            for order in _ORDERS
            for separator in SEPARATORS
        ]

    def match(self, text: bytes) -> PlainText | None:
        if len(text) > PLAIN_BYTES or not (term := self._term.search(text)):
            return None
        start = text.rfind(b"\n", 0, term.start()) + 1
        if text.count(b"\n", 0, start) > _HEADING_LINES:
            return None
        if text.find(b"_", start) >= 0 and self._underscored_term.search(text, start):
            return None  # inside a name, it would be reported as a stray term
        text += b"" if text.endswith(b"\n") else b"\n"
        for form in self._forms:
            rows = form.rows.match(text, start)
            if rows and (ending := _ENDING.fullmatch(text, rows.end())):
                heading, count = first_lines(text[:start]), rows[0].count(b"\n")
                line_count = len(heading) + count + ending[0].count(b"\n")
                return PlainText(form, heading, rows[0], count, line_count, bool(ending[1]))
        return None
