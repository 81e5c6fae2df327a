"""Tables as CSV and as LaTeX. In both, users' text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel misreads accents
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"\n": " "}
)
_BEYOND_LATEX = "[^ -~¡-ž–—‘’“”]|[ĦħĸĿŀŉŦŧ]"  # what pdfLaTeX cannot set in the encoding T1
_GREEK = re.compile(
    r"GREEK SMALL LETTER (?!OMICRON|DIGAMMA|STIGMA|KOPPA|SAMPI|HETA|SAN|SHO)(\w+)"
    r"|GREEK CAPITAL LETTER (GAMMA|DELTA|THETA|LAMDA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA)"
)


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: Sequence[Row]
    metric: str = ""  # of its column `value`

    @property
    def headings(self) -> list[str]:
        return [name.replace("_", " ").capitalize() for name in self.rows[0]]

    @property
    def is_numeric(self) -> list[bool]:
        return [not isinstance(value, str) for value in self.rows[0].values()]

    @property
    def cells(self) -> list[list[str]]:
        """As they are read, with three decimals."""
        return [list(map(_for_reading, row.values())) for row in self.rows]

    def latex(self) -> str:
        """It needs the packages booktabs and longtable."""
        columns = "".join("r" if is_number else "l" for is_number in self.is_numeric)
        # In braces, a cell that begins with [ or * is no argument of the line break before it.
        head, *body = (
            " & ".join(f"{{{latex_text(cell)}}}" for cell in row) + r" \\"
            for row in (self.headings, *self.cells)
        )
        lines = [rf"\begin{{longtable}}{{{columns}}}", rf"\caption{{{latex_text(self.caption)}}}\\"]
        lines += [r"\toprule", head, r"\midrule", r"\endfirsthead"]
        lines += [r"\toprule", head, r"\midrule", r"\endhead"]
        return "\n".join([*lines, *body, r"\bottomrule", r"\end{longtable}", ""])


def latex_text(text: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", text.translate(_LATEX))  # two hyphens would become a dash
    return re.sub(_BEYOND_LATEX, lambda found: _stand_in(found[0]), escaped)


def _stand_in(sign: str) -> str:
    """Greek as mathematics, and anything else as its code point."""
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "")):
        name = greek[1].lower() if greek[1] else greek[2].capitalize()
        return f"$\\{name.replace('amda', 'ambda')}$"
    return f"[U+{ord(sign):04X}]"


def csv_text(rows: Iterable[Row], has_heading: bool = True) -> str:
    """A list in a row becomes numbered columns."""
    flat = [_flat(row) for row in rows]
    names = dict.fromkeys(name for row in flat for name in row)
    writer = csv.DictWriter(out := io.StringIO(), list(names))
    if has_heading:
        out.write(BYTE_ORDER_MARK)
        writer.writeheader()
    writer.writerows(flat)
    return out.getvalue()


def _for_reading(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else "–" if value is None else str(value)


def _flat(row: Row) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, list):
            cells |= {f"{name}_{place}": _as_text(item) for place, item in enumerate(value, 1)}
        else:
            cells[name] = _as_text(value)
    return cells


def _as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{value}" if is_formula else value
