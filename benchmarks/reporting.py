"""Time `cafa report`: python -m benchmarks.reporting CAFA3_FOLDER [--methods 150]"""

import shutil
import tempfile
from pathlib import Path

import click

from benchmarks.timing import CAFA, timed
from benchmarks.workloads import Workloads
from cafa_site.cli.options import FOLDER

QUICK_BASELINES = ("naive", "diamond", "identity")


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--methods", default=150, help="Generated ones, of a million rows each.")
def main(cafa3: Path, methods: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        runs, scratch = Path(shutil.copytree(cafa3 / "predictions", Path(name, "runs"))), Path(name)
        runs.chmod(0o700)
        for baseline in QUICK_BASELINES:
            out = runs / f"{baseline}.tsv.gz"
            timed([CAFA, "predict", baseline, cafa3, "--out", out, "--model", scratch / "model"])
        for entries in ([], Workloads(cafa3).entries(methods)):
            for entry in entries:
                (runs / entry.name).symlink_to(entry)
            scoring = timed([CAFA, "score", cafa3, runs])
            report = timed([CAFA, "report", cafa3, runs, "--out", scratch / "report"])
            count, figures = (len(list(scratch.glob(p))) for p in ("runs/*", "report/*/*.pdf"))
            print(
                f"{count} methods, {figures} figures: {report}, which is "
                f"{report.seconds / scoring.seconds:.1f} times cafa score's {scoring}"
            )


if __name__ == "__main__":
    main()
