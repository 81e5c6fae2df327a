import logging
import os
import sys
from pathlib import Path
from typing import Any

import click

from cafa_site.cli.options import FILE, FOLDER

_LEVELS = ("debug", "info", "warning", "error", "critical")


@click.command("eval", context_settings={"show_default": True})
@click.argument("obo_file", type=FILE)
@click.argument("pred_dir", type=FOLDER)
@click.argument("gt_file", type=FILE)
@click.option("-out_dir", default="results", type=click.Path(file_okay=False, path_type=Path))
@click.option("-ia", type=FILE, help="Information accretion: term, weight.")
@click.option("-no_orphans", is_flag=True, help="Leave the roots out.")
@click.option(
    "-norm",
    type=click.Choice(["cafa", "pred", "gt"]),
    default="cafa",
    help="Average over the predicted proteins (pred), over all (gt), or as CAFA does: precision "
    "over the first, and the rest over all.",
)
@click.option("-prop", type=click.Choice(["max", "fill"]), default="max", help="The propagation.")
@click.option("-known", type=FILE, help="Terms known at t0, which do not count: protein, term.")
@click.option("-toi", type=FILE, help="Terms of interest. Only these count.")
@click.option("-th_step", default=0.01, help="The step between thresholds.")
@click.option("-max_terms", type=click.IntRange(1), help="The highest scores to keep per aspect.")
@click.option("-threads", default=4, type=click.IntRange(0), help="0 takes every core.")
@click.option("-log_level", type=click.Choice(_LEVELS), default="info")
def command(
    obo_file: Path,
    pred_dir: Path,
    gt_file: Path,
    out_dir: Path,
    threads: int,
    log_level: str,
    **options: Any,
) -> None:
    """Score a folder of predictions, with the arguments and the files of cafaeval."""
    if 0 < threads < (os.cpu_count() or 1) and "numba" not in sys.modules:
        # The libraries read these as they are imported.
        os.environ |= dict.fromkeys(("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"), str(threads))
    from assessment.cafaeval.evaluation import Options, evaluate_folder, logger
    from assessment.cafaeval.tables import write_tables

    logging.basicConfig(format="%(asctime)s [%(levelname)s] %(message)s")
    logger.setLevel(log_level.upper())
    every, best = evaluate_folder(obo_file, pred_dir, gt_file, chosen := Options(**options))
    write_tables(every, best, out_dir, chosen.th_step)
