from pathlib import Path
from typing import Any

import click

from assessment.scorer import compare
from assessment.scoring.protocol import METRICS
from assessment.scoring.uncertainty.comparison import RESAMPLES
from cafa_site.cli.inputs import methods, open_scorer
from cafa_site.cli.options import FILE, FILE_OR_FOLDER, benchmark_options
from cafa_site.cli.output import board_label, print_json, print_table


@click.command("compare")
@click.argument("source", metavar="ONTOLOGY|FOLDER", type=FILE_OR_FOLDER)
@click.argument("first", type=FILE_OR_FOLDER)
@click.argument("second", type=FILE_OR_FOLDER)
@click.argument("truth", type=FILE, required=False)
@benchmark_options
@click.option("--aspect", help="One aspect, or overall.  [default: each]")
@click.option("--metric", type=click.Choice(list(METRICS)), help="[default: the protocol's]")
@click.option("--bootstrap", type=click.IntRange(1, 1_000_000), default=RESAMPLES, metavar="N")
def command(source: Path, first: Path, second: Path, truth: Path | None, **options: Any) -> None:
    """Compare two methods, or two folders of methods, on the same resamples.

    A positive margin favours FIRST.
    """
    scorer = open_scorer(source, truth, options)
    ours, theirs = (
        [method for _, method in methods(scorer, side, options["columns"])]
        for side in (first, second)
    )
    names = ("aspect", "metric", "mode", "knowledge", "species", "bootstrap", "seed")
    rows = compare(ours, theirs, **{name: options[name] for name in names})
    if options["as_json"]:
        print_json(rows)
        return
    print_table(
        [
            {"board": board_label(row), "metric": row["metric"]}
            | {name: f"{row[name]:+.4f}" for name in ("margin", "low", "high")}
            | {name: f"{row[name]:.1%}" for name in ("wins", "ties", "losses")}
            for row in rows
        ]
    )
    click.echo(scorer.benchmark.protocol.summary)
