"""Time each way of saving a prediction file: python -m benchmarks.reading CAFA3_FOLDER"""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import polars as pl

from benchmarks.timing import CAFA, timed
from benchmarks.workloads import Workloads
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table

RUNS = 3
_PANNZER = "qpid\tontology\tgoid\tARGOT_PPV\n"
_EGGNOG = "#query\tseed_ortholog\tGOs\tEC\n"


def _lines(rows: pl.DataFrame, template: str, *columns: str | pl.Expr) -> str:
    """The template's cells are target, term and score, unless others are named."""
    line = pl.format(template + "\n", *(columns or ("target", "term", "score")))
    return str(rows.select(line.str.join()).item())


def _by_target(rows: pl.DataFrame, item: pl.Expr, between: str) -> pl.DataFrame:
    return rows.group_by("target", maintain_order=True).agg(items=item.str.join(between))


FORMS: dict[str, Callable[[str, pl.DataFrame], str]] = {
    "clean": lambda text, rows: text,
    "spaces": lambda text, rows: text.replace("\t", " "),
    "aligned with spaces": lambda text, rows: text.replace("\t", "    "),
    "stray spaces": lambda text, rows: text.replace("\t", " \t "),
    "tabs and spaces": lambda text, rows: _lines(rows, "{}\t{} {}"),
    "commas, quoted": lambda text, rows: _lines(rows, '"{}","{}","{}"'),
    "semicolons, 0,64": lambda text, rows: text.replace("\t", ";").replace(".", ","),
    "CRLF, BOM": lambda text, rows: "\ufeff" + text.replace("\n", "\r\n"),
    "blank lines": lambda text, rows: text.replace("\n", "\n\n"),
    "comments": lambda text, rows: re.sub(r"(0\.5\d\d\n)", r"\1# a comment\n", text),
    "header, other order": lambda text, rows: (
        "score,term,target\n" + _lines(rows, "{},{},{}", "score", "term", "target")
    ),
    "extra columns": lambda text, rows: text.replace("\n", "\tF\tprotein binding\n"),
    "go:0005515": lambda text, rows: text.replace("GO:", "go:"),
    "GO_0005515": lambda text, rows: text.replace("GO:", "GO_"),
    "6.4e-1": lambda text, rows: text.replace("\n", "e-0\n"),
    "sp|P12345|NAME": lambda text, rows: _lines(rows, "sp|{}|NAME_HUMAN\t{}\t{}"),
    "shuffled": lambda text, rows: _lines(rows.sample(fraction=1, shuffle=True), "{}\t{}\t{}"),
    "CAFA": lambda text, rows: f"AUTHOR A\nMODEL 1\n{text}END\n",
    "Kaggle, with Text": lambda text, rows: re.sub(
        r"(\w+)\tGO:\d+(\t0\.5\d\d)", r"\1\tText\2\tBinds", text
    ),
    "DeepFRI": lambda text, rows: (
        "Protein,GO_term/EC_number,Score,name\n" + _lines(rows, '{},{},{},"binding, ionic"')
    ),
    "DeepGOPlus": lambda text, rows: _lines(
        _by_target(rows, pl.format("{}|{}", "term", "score"), "\t"), "{}\t{}", "target", "items"
    ),
    "PANNZER2": lambda text, rows: _PANNZER + text.replace("GO:", "MF\t"),
    "eggNOG-mapper": lambda text, rows: (
        _EGGNOG
        + _lines(_by_target(rows, pl.col("term"), ","), "{}\tseed\t{}\t-", "target", "items")
    ),
    "InterProScan": lambda text, rows: _lines(
        rows.group_by("target", pl.row_index() // 3).agg(pl.col("term").str.join("|")),
        "{}\t" + "0" * 32 + "\t99" + "\t-" * 10 + "\t{}",
        "target",
        "term",
    ),
}


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--seed", default=0)
@click.option("--only", default="", help="A pattern for the forms to time.")
def main(cafa3: Path, seed: int, only: str) -> None:
    """5 million rows, read by the reader alone and by the whole `cafa validate` process."""
    inputs = Workloads(cafa3, seed)
    clean, reader = (
        inputs.for_targets_of(inputs.cafa3, 1500),
        inputs.files.reader(inputs.files.targets),
    )
    columns = dict.fromkeys(("target", "term", "score"), pl.String)
    text, rows = (
        clean.read_text(),
        pl.read_csv(clean, separator="\t", has_header=False, schema=columns),
    )
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in [*FORMS, "Parquet"]:
            if name != "clean" and not re.search(only, name):
                continue
            path = Path(folder, "run")
            if name in FORMS:
                path.write_text(FORMS[name](text, rows))
            else:
                rows.cast({"score": pl.Float32}).write_parquet(path)
            alone = []
            for _ in range(RUNS):
                start = time.perf_counter()
                [reading] = reader.read(path)
                alone.append(time.perf_counter() - start)
                assert reading.report.rows_read == len(rows)
            times[name] = min(alone), timed([CAFA, "validate", cafa3, path], RUNS).seconds
    print_table(
        [
            {"form": name}
            | {
                label: f"{seconds:.2f} s, {seconds / reference:.2f}×"
                for label, seconds, reference in zip(
                    ("reader", "cafa validate"), pair, times["clean"], strict=True
                )
            }
            for name, pair in times.items()
        ],
        words=1,
    )


if __name__ == "__main__":
    main()
