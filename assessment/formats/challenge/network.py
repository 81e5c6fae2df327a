"""Read interactions between proteins: a plain table, or STRING's links with its aliases."""

import re
from pathlib import Path

import polars as pl

from assessment.formats.challenge.tables import Table
from assessment.formats.text import cells
from assessment.formats.text.layout import Column, is_number
from assessment.scoring.errors import InputError

_IS_NAME = re.compile(r"[^\s,;]+").fullmatch
_LINKS = (
    Column("target", ("(protein|node|interactor|gene)[1a]", "protein", "source|from"), _IS_NAME),
    Column("partner", ("(protein|node|interactor|gene)[2b]", "partner", "target|to"), _IS_NAME),
    Column(
        "weight", ("combinedscore", "weight|score|confidence"), resembles=is_number, optional=True
    ),
)
_ALIASES = (
    Column("target", ("stringproteinid",), _IS_NAME),
    Column("alias", ("alias", "accession")),
    Column("source", ("source",), optional=True),
)


def read_network(path: Path, aliases: Path | None, proteins: pl.Series) -> pl.DataFrame:
    """Columns: protein, partner, weight. Each link among `proteins` once, at its highest weight."""
    table = Table.read(path, _LINKS)
    weights = pl.ones(len(table.rows), eager=True)
    if "weight" in table.rows:
        weights = cells.numbers(table.rows["weight"])
        is_weight = (weights.is_finite() & (weights >= 0)).fill_null(False)
        table.refuse(~is_weight, "weight", "is not a weight. A weight is a number from 0 up")
    links = table.rows.select("target", cells.tidy_targets(table.rows["partner"]), weight=weights)
    wanted = proteins.unique().to_frame("alias")
    names = wanted.with_columns(target="alias")
    if aliases:
        names = pl.concat([names, _read_aliases(aliases).join(wanted, "alias", "semi")])
    links = links.join(names.select("target", first="alias"), "target")
    links = links.join(names.select(partner="target", second="alias"), "partner")
    links = links.filter(pl.col("first") != pl.col("second"), pl.col("weight") > 0)
    if links.is_empty():
        raise InputError(
            f"{path.name} links no two of the challenge's proteins. It has names like "
            f"“{table.rows['target'][0]}”, and the challenge like “{proteins[0]}”. Name them by "
            "accession or, for STRING's links, also give its aliases file."
        )
    pairs = links.group_by(
        protein=pl.min_horizontal("first", "second"), partner=pl.max_horizontal("first", "second")
    )
    return pairs.agg(pl.max("weight")).sort("protein", "partner")


def _read_aliases(path: Path) -> pl.DataFrame:
    rows = Table.read(path, _ALIASES).rows
    if "source" in rows:  # a gene's name can be another protein's accession
        rows = rows.filter(pl.col("source").str.contains("UniProt_AC"))
    return rows.select("alias", "target")
