from pathlib import Path
from typing import Any

import click
import polars as pl

from assessment.scoring.protocol import METRICS
from cafa_site.cli.inputs import methods, open_scorer
from cafa_site.cli.options import FILE, FILE_OR_FOLDER, benchmark_options
from cafa_site.cli.output import board_label, print_json, print_table

_OUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command("score")
@click.argument("source", metavar="ONTOLOGY|FOLDER", type=FILE_OR_FOLDER)
@click.argument("predictions", type=FILE_OR_FOLDER)
@click.argument("truth", type=FILE, required=False)
@benchmark_options
@click.option(
    "--bootstrap",
    type=click.IntRange(0, 1_000_000),
    default=0,
    metavar="N",
    help="Add 95% intervals from N resamples. The server uses 10000.",
)
@click.option("--all-metrics", is_flag=True, help="Add AuPRC and term AUROC.")
@click.option("--overall", is_flag=True, help="Add the mean over aspects.")
@click.option("--curves", type=_OUT, help="Write every threshold of every curve to this TSV file.")
@click.option("--term-aurocs", type=_OUT, help="Write each term's AUROC to this TSV file.")
def command(source: Path, predictions: Path, truth: Path | None, **options: Any) -> None:
    """Score a file, an archive or a folder of predictions.

    \b
      cafa score ONTOLOGY PREDICTIONS TRUTH
      cafa score FOLDER PREDICTIONS     (a challenge folder, as the server would)
    """
    scorer = open_scorer(source, truth, options)
    board = {name: options[name] for name in ("mode", "knowledge", "species")}
    extras = {name: options[name] for name in ("all_metrics", "overall", "bootstrap", "seed")}
    rows, protocol = [], scorer.benchmark.protocol
    exports: dict[str, list[pl.DataFrame]] = {"curves": [], "term_aurocs": []}
    for name, assessment in methods(scorer, predictions, options["columns"]):
        rows += [{"method": name} | row for row in assessment.metrics(**board, **extras)]
        for kind, table in (("curves", assessment.curves), ("term_aurocs", assessment.term_aurocs)):
            if options[kind]:
                named = table(**board).select(pl.lit(name).alias("method"), pl.all())
                exports[kind].append(named.with_columns(protocol=pl.lit(protocol.label)))
    for kind, frames in exports.items():
        if frames:
            with options[kind].open("wb") as file:
                pl.concat(frames, how="diagonal").write_csv(file, separator="\t")
    if options["as_json"]:
        print_json(rows)
    else:
        shown = [name for name in scorer.benchmark.metrics if name in rows[0]]
        print_table([_for_reading(row, shown) for row in rows])
        click.echo(protocol.summary)


def _for_reading(row: dict[str, Any], metrics: list[str]) -> dict[str, str]:
    cells = {"method": row["method"], "board": board_label(row), "proteins": f"{row['proteins']:,}"}
    cells["coverage"] = f"{row['coverage']:.3f}"
    for name in filter(metrics.__contains__, METRICS):
        cells[name] = "-" if row[name] is None else f"{row[name]:.4f}"
        if row.get(f"{name}_low") is not None:
            cells[name] += f" ({row[f'{name}_low']:.3f}-{row[f'{name}_high']:.3f})"
        if name == "fmax":
            cells["tau"] = "-" if row["tau"] is None else f"{row['tau']:g}"
    return cells
