"""Print tables and reports. Text from files is printed as it is, never as markup."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click

from assessment.formats.text.report import Report
from assessment.scoring.terms.aspects import aspect_label


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(rows: Sequence[dict[str, str]], words: int = 2) -> None:
    """The first `words` columns are set to the left, and the rest, as numbers, to the right."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, *([row.get(heading, "") for heading in headings] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = [
            cell.ljust(width) if place < words else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        click.secho("  ".join(cells).rstrip(), bold=number == 0)


def board_label(row: Mapping[str, str]) -> str:
    parts = (aspect_label(row["aspect"]), row["knowledge"], row["species"])
    return " ".join(part for part in parts if part != "all")


def warn_of_findings(report: Report) -> None:
    """One line per finding, on standard error, so that standard output stays a clean result."""
    for finding in report.findings:
        click.echo(finding.summary, err=True)


def print_report(report: Report) -> None:
    covered = ", ".join(f"{aspect_label(a)} {n:,}" for a, n in report.targets_covered.items())
    more_files = f" and {report.more_files:,} more" if report.more_files else ""
    facts = {
        "Files": ", ".join(report.files) + more_files,
        "Layout": report.layout,
        "Author": report.author,
        "Model": report.model,
        "Keywords": ", ".join(report.keywords),
        "Rows": f"{report.rows_read:,} read, {report.rows_kept:,} kept",
        "Targets": covered + (f" of {report.targets:,}" if report.targets else ""),
    }
    for label, value in facts.items():
        if value:
            click.echo(f"{label:<9} {value}")
    for finding in report.findings:
        click.secho(f"\n{finding.count:,} {finding.description}", bold=True)
        for example in finding.examples:
            file = f"{example['file']}, " if len(report.files) > 1 else ""
            click.echo(f"  {file}line {example['line']:,}: {example['text']}")


@contextmanager
def counting(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, moved by a call with the number done and the total."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    quiet = not console.is_terminal
    with Progress(console=console, transient=True, redirect_stdout=False, disable=quiet) as bars:
        bar = bars.add_task(label)
        yield lambda done, total: bars.update(bar, completed=done, total=total)
