"""The Python interface of cafaeval, on this scorer. It needs pandas.

from assessment.cafaeval import cafa_eval, write_results
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from assessment.cafaeval.evaluation import Options, evaluate_folder
from assessment.cafaeval.tables import KEYS, write_tables
from assessment.formats.predictions.in_memory import as_frame
from assessment.scorer import File


def cafa_eval(
    obo_file: File,
    pred_dir: File,
    gt_file: File,
    ia: File | None = None,
    no_orphans: bool = False,
    norm: str = "cafa",
    prop: str = "max",
    max_terms: int | None = None,
    th_step: float = 0.01,
    n_cpu: int = 1,
    *,
    exclude: File | None = None,
    toi_file: File | None = None,
    weighted_only: bool = False,
) -> tuple[Any, dict[str, Any]]:
    """A frame of every threshold, and by metric a frame of the best ones.

    `n_cpu` and `weighted_only` tune cafaeval's speed. Here they have no effect.
    """
    options = Options(ia, no_orphans, norm, prop, max_terms, th_step, exclude, toi_file)
    every, best = evaluate_folder(obo_file, pred_dir, gt_file, options)
    return _to_pandas(every), {metric: _to_pandas(table) for metric, table in best.items()}


def write_results(
    df: Any, dfs_best: Mapping[str, Any], out_dir: File = "results", th_step: float = 0.01
) -> None:
    best = {metric: as_frame(table.reset_index()) for metric, table in dfs_best.items()}
    write_tables(as_frame(df.reset_index()), best, Path(out_dir), th_step)


def _to_pandas(table: pl.DataFrame) -> Any:
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in table}).set_index(list(KEYS))
