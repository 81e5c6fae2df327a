"""One file of an upload: what became of its lines, and what its CAFA lines say."""

import re
from dataclasses import dataclass, field

from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.predictions.plain_text import PlainText
from assessment.formats.text.layout import SAMPLE_LINES, excerpt
from assessment.formats.text.report import Report
from assessment.formats.text.sources import count_lines, stem
from assessment.scoring.errors import InputError

KEYWORDS = 100  # the most that are kept
CAFA_LINE = r'(?i)^[\s"\ufeff]*(AUTHOR|MODEL|KEYWORDS|ACCURACY|END)(?:[\s",;:]+(.*?))?[\s",;.]*$'
_CAFA_FILE_NAME = re.compile(r"(?i).+_([123])_(\d{4,}|all|hpo|moonlighting)(_\w+)?")


@dataclass
class PredictionFile:
    name: str
    layout: str
    report: Report = field(default_factory=Report)
    first_target: str = ""
    line_count: int = 0
    last_row: int = 0
    last_end: int = 0
    author: str = ""
    model: str = ""
    is_cafa: bool = False

    @classmethod
    def without_rows(cls, name: str, lines: list[str], text: bytes) -> "PredictionFile | None":
        """A CAFA file with nothing between its heading and END, as for a species left out."""
        filled = [(number, line) for number, line in enumerate(lines, 1) if line]
        is_all = len(filled) < SAMPLE_LINES and len(lines) == count_lines(text)
        if not (filled and is_all and all(re.match(CAFA_LINE, line) for _, line in filled)):
            return None
        file = cls(name, "no rows", line_count=len(lines))
        file.add_titles(filled)
        return file

    @property
    def method(self) -> tuple[str, str]:
        """The same for the files that are parts of one model."""
        return self.model, self.author.casefold()

    def take_model_from_name(self) -> None:
        """CAFA names a file TEAM_MODEL_TAXON."""
        if named := _CAFA_FILE_NAME.fullmatch(stem(self.name)):
            if self.model in ("1", "2", "3") and self.model != named[1]:
                raise InputError(
                    f"{self.name} is named as model {named[1]}, but says MODEL {self.model}. "
                    "Make the two agree."
                )
            self.model = self.model or named[1]

    def add_titles(self, lines: list[tuple[int, str]]) -> None:
        """The numbered lines above the table: CAFA's heading, or a title."""
        for number, line in lines:
            if not self._obey(number, line):
                self.report.note_lines("title_line", self.name, [(number, line)])

    def add(self, block: CheckedBlock) -> None:
        for number, line in block.markers:
            self._obey(self.line_count + number, line)
        self.report.note_block(block.notes, self.name, self.line_count)
        if block.last_row_line:
            self.last_row = self.line_count + block.last_row_line
        self.first_target = self.first_target or block.first_target or ""
        self.report.rows_read += block.rows_read
        self.line_count += block.line_count

    def add_plain(self, plain: PlainText) -> None:
        """All that can be said of the file before its rows are checked."""
        self.report.rows_read = plain.row_count
        self.line_count, self.last_row = plain.line_count, len(plain.heading) + plain.row_count
        if plain.has_end:
            self.last_end = self.last_row + 1

    def check_ending(self) -> None:
        if self.last_end and self.last_end < self.last_row:
            raise InputError(
                f"{self.name}, line {self.last_end:,}: rows follow END, and no END follows them. "
                "Move END to the last line."
            )
        if self.is_cafa and not self.last_end:
            raise InputError(
                f"{self.name}, line {self.line_count:,}: the file opens with AUTHOR but does not "
                "close with END. Is it cut off?"
            )

    def _obey(self, line: int, text: str) -> bool:
        """Record what a line of the CAFA layout says. False if it is not one."""
        if not (found := re.match(CAFA_LINE, text)):
            return False
        keyword, value = found[1].upper(), found[2] or ""
        value = "".join(filter(str.isprintable, value[:1000].replace("\t", " "))).strip()
        if keyword == "END":
            self.last_end = line
        elif keyword == "AUTHOR":
            self.author, self.is_cafa = value, True
        elif keyword == "KEYWORDS":
            words = [*self.report.keywords, *(word.strip() for word in value.split(","))]
            self.report.keywords = list(dict.fromkeys(filter(None, words)))[:KEYWORDS]
        elif keyword == "MODEL":
            if self.model and value != self.model:
                raise InputError(
                    f"{self.name}, line {line:,}: MODEL {excerpt(value)} follows MODEL "
                    f"{excerpt(self.model)}. Give each model its own file, and zip them together."
                )
            self.model = value
        return True
