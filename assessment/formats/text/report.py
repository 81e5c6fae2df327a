"""What was read from a file, and what was dropped or changed."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

EXAMPLES = 5
LISTED_FILES = 20

# Rows read = rows kept + rows dropped. What is skipped was never a row.
REASONS = {
    "no_id": "dropped: no protein ID",
    "unknown_target": "dropped: not a target",
    "other_protein": "dropped: protein not in the benchmark",
    "unknown_term": "dropped: term not in the ontology",
    "obsolete_term": "dropped: obsolete term with no single replacement",
    "other_evidence": "dropped: evidence code that the protocol does not accept",
    "negated": "dropped: negated with NOT",
    "not_a_protein": "dropped: a complex or an RNA",
    "text_row": "dropped: free-text row",
    "zero_score": "dropped: score of 0",
    "duplicate": "dropped: duplicate (the highest score counts)",
    "over_cap": "dropped: over the cap on terms",
    "replaced_term": "remapped: alternative or obsolete ID, read as its current term",
    "no_term": "skipped: no term on the line",
    "other_term": "skipped: a term outside the column of terms",
    "other_file": "skipped: not a prediction file",
    "title_line": "skipped: above the table",
}


class Example(TypedDict):
    file: str
    line: int
    text: str


# By reason: a count, and the first lines with their text. They are numbered within one block.
BlockNotes = dict[str, tuple[int, list[tuple[int, str]]]]


@dataclass
class Finding:
    reason: str
    description: str
    count: int = 0
    examples: list[Example] = field(default_factory=list)

    @property
    def summary(self) -> str:
        first = self.examples[0]
        where = f"line {first['line']:,}: {first['text']}"
        return f"{first['file']}: {self.count:,} {self.description} ({where})"


@dataclass
class Report:
    files: list[str] = field(default_factory=list)  # the first few
    layout: str = ""
    author: str = ""
    model: str = ""
    keywords: list[str] = field(default_factory=list)
    rows_read: int = 0
    rows_kept: int = 0
    targets: int | None = None  # that the file could have named
    targets_covered: dict[str, int] = field(default_factory=dict)  # by aspect
    findings: list[Finding] = field(default_factory=list)
    more_files: int = 0

    def add_file(self, name: str) -> None:
        if len(self.files) < LISTED_FILES:
            self.files.append(name)
        else:
            self.more_files += 1

    def note(self, reason: str, count: int, examples: list[Example]) -> None:
        if not count:
            return
        finding = next((found for found in self.findings if found.reason == reason), None)
        if finding is None:
            self.findings.append(finding := Finding(reason, REASONS[reason]))
            self.findings.sort(key=lambda found: list(REASONS).index(found.reason))
        finding.count += count
        finding.examples = (finding.examples + examples)[:EXAMPLES]

    def note_all(self, other: "Report") -> None:
        for finding in other.findings:
            self.note(finding.reason, finding.count, finding.examples)

    def note_lines(self, reason: str, file: str, lines: Iterable[tuple[int, str]]) -> None:
        examples = [example(file, *line) for line in lines]
        self.note(reason, len(examples), examples)

    def note_block(self, notes: BlockNotes, file: str, lines_before: int) -> None:
        for reason, (count, first) in notes.items():
            wanted = first if self.count(reason) < EXAMPLES else []
            self.note(reason, count, [example(file, lines_before + n, text) for n, text in wanted])

    def count(self, reason: str) -> int:
        return sum(finding.count for finding in self.findings if finding.reason == reason)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def example(file: str, line: int, text: str) -> Example:
    printable = "".join(character if character.isprintable() else " " for character in text[:120])
    return {"file": file, "line": int(line), "text": printable.strip()}
