"""Time the leaderboards with 150 methods: python -m benchmarks.pages CAFA3_FOLDER"""

import os
import re
import shutil
import subprocess
import time
from itertools import product
from pathlib import Path

import click
import numpy as np
import polars as pl
import requests

from assessment.formats.challenge.folder import ChallengeFiles, find_files
from assessment.scoring.protocol import ALL, MODES
from assessment.scoring.terms.aspects import OVERALL
from benchmarks.rivals import WORK
from benchmarks.timing import CAFA
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table

METHODS, REQUESTS = 150, 100
PATHS = [
    *(f"/challenges/cafa3/{page}" for page in ("", "compare/", "analyses/", "ranks/")),
    *(
        f"/api/v1/challenges/cafa3/{name}/"
        for name in ("leaderboard", "curves", "grid", "bins", "ranks")
    ),
]


def write_folder(cafa3: Path, folder: Path) -> None:
    """Each method is a share of goPredSim's rows, with noise."""
    files, random = ChallengeFiles.in_folder(cafa3), np.random.default_rng(0)
    (folder / "predictions").mkdir(parents=True)
    for path in find_files(cafa3).values():
        shutil.copy(path, folder)
    [reading] = files.reader(files.targets).read(next((cafa3 / "predictions").iterdir()))
    rows = reading.predictions.to_frame(files.ontology)
    for number in range(METHODS):
        own = rows.sample(fraction=random.uniform(0.02, 0.2), seed=number)
        noisy = (pl.col("score") + random.normal(0, 0.05, len(own))).clip(0.01, 1).round(2)
        own.with_columns(noisy).write_parquet(folder / "predictions" / f"method {number}.parquet")


def measure(url: str) -> None:
    """A board that is read for the first time orders its intervals, and no worker takes them."""
    session, random = requests.Session(), np.random.default_rng(0)
    [benchmark] = session.get(f"{url}/api/v1/challenges/cafa3/").json()["benchmarks"]
    every = [
        board | {"mode": mode, "metric": metric}
        for board, mode, metric in product(benchmark["boards"], MODES, benchmark["metrics"])
    ]
    ready = [b for b in benchmark["boards"] if b["species"] == ALL and b["aspect"] != OVERALL]
    rows = []
    for (label, queries), path in product({"default": ready, "any": every}.items(), PATHS):
        seconds = []
        for _ in range(REQUESTS):
            query = queries[random.integers(len(queries))]
            start = time.perf_counter()
            session.get(url + path, params=query).raise_for_status()
            seconds.append(time.perf_counter() - start)
        median, high = 1000 * np.percentile(seconds, [50, 95])
        rows.append(
            {
                "path": path,
                "boards": label,
                "median": f"{median:.0f} ms",
                "95th percentile": f"{high:.0f} ms",
            }
        )
    print_table(rows, words=2)


@click.command()
@click.argument("cafa3", type=FOLDER)
def main(cafa3: Path) -> None:
    """The first run scores the methods, and later ones reuse that site."""
    home = WORK / "site"
    variables = os.environ | {"CAFA_HOME": str(home), "CAFA_API_RATE": "100000/min"}

    def cafa(*arguments: str | Path) -> None:
        subprocess.run([CAFA, *arguments], env=variables, check=True, stdout=subprocess.DEVNULL)

    if not home.exists():
        write_folder(cafa3, home / "folder")
        cafa("import", home / "folder", "--slug", "cafa3")
    for queue in ("scoring", "analysis"):
        cafa(
            "manage",
            "shell",
            "-c",
            f"from assessment.jobs.runner import work; work('{queue}')",
        )
    command = [CAFA, "serve", "--no-worker", "--port", "0"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            measure(
                next(
                    found[0]
                    for line in server.stdout
                    if (found := re.search(r"http://[\d.:]+", line))
                )
            )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
