from pathlib import Path

import click

from assessment.formats.challenge.tables import read_proteins
from cafa_site.cli.folders import open_challenge
from cafa_site.cli.options import (
    FILE,
    FILE_OR_FOLDER,
    changed_protocol,
    columns_option,
    ontology_option,
    protocol_options,
)
from cafa_site.cli.output import print_json, print_report


@click.command("validate")
@click.argument("source", metavar="ONTOLOGY|FOLDER", type=FILE_OR_FOLDER)
@click.argument("predictions", type=FILE)
@click.option("--targets", type=FILE, help="A list or a FASTA file. Without it, any target passes.")
@columns_option
@ontology_option
@protocol_options
@click.option("--json", "as_json", is_flag=True, help="Print one report per model, as JSON.")
def command(
    source: Path,
    predictions: Path,
    targets: Path | None,
    columns: str,
    ontology: Path | None,
    protocol: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Check a prediction file as the server would, and say what is read and what is dropped."""
    files = open_challenge(source, {"ontology": ontology}, protocol)
    files.protocol = changed_protocol(files.protocol, settings)
    names = read_proteins(targets) if targets else files.targets if source.is_dir() else None
    reports = files.reader(names).check(predictions, columns)
    if as_json:
        print_json([report.to_dict() for report in reports])
        return
    for index, report in enumerate(reports):
        if index:
            click.echo()
        print_report(report)
