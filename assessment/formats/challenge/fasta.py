"""Read and write protein sequences."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from assessment.formats.text.cells import tidy_targets
from assessment.formats.text.layout import excerpt
from assessment.formats.text.sources import open_source
from assessment.scoring.errors import InputError


def read_fasta(path: Path) -> pl.DataFrame:
    """Columns: protein, taxon (from `OX=`, or null), sequence (in capitals, without `*`).

    A protein's name is the first word of its header; of `sp|P12345|NAME`, the accession.
    """
    return _read(path, pl.col("sequence"))


def read_headers(path: Path) -> pl.DataFrame:
    """As `read_fasta`, with the same checks, but without holding the sequences."""
    sequence = pl.col("sequence")
    return _read(path, pl.when(sequence.is_not_null()).then(sequence.hash())).drop("sequence")


def _read(path: Path, kept: pl.Expr) -> pl.DataFrame:
    with open_source(path) as source:
        stretches = _whole_records(source.blocks())
        parts = (_records(path.name, *stretch).with_columns(sequence=kept) for stretch in stretches)
        records = pl.concat(parts)
    records = records.unique(["protein", "sequence"], keep="first", maintain_order=True)
    faults = {
        "the header has no name. Put the protein's ID after “>”": pl.col("protein").is_null(),
        "{} has no sequence. Add it, or delete the header": pl.col("sequence").is_null(),
        "{} stands earlier with another sequence. Keep one": ~pl.col("protein").is_first_distinct(),
    }
    for cause, is_faulty in faults.items():
        if len(faulty := records.filter(is_faulty)):
            number, protein = faulty.select("line", "protein").row(0)
            raise InputError(f"{path.name}, line {number:,}: {cause.format(protein)}.")
    return records.drop("line")


def _whole_records(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, int, bool]]:
    """Stretches that end before a header, each with its first line and whether it is all."""
    waiting, first_line = list[bytes](), 1
    for block in blocks:
        if end := block.rfind(b"\n>") + 1:
            yield (text := b"".join([*waiting, block[:end]])), first_line, False
            waiting, first_line = [], first_line + text.count(b"\n")
        waiting.append(block[end:])
    yield b"".join(waiting), first_line, first_line == 1


def _records(name: str, text: bytes, first_line: int, is_all: bool) -> pl.DataFrame:
    line = pl.col("text")
    lines = (
        pl.DataFrame({"text": pl.Series([text.decode(errors="replace")]).str.split("\n")[0]})
        .with_row_index("line", offset=first_line)
        .with_columns(line.str.strip_chars())
        .filter(~line.str.contains("^($|[;#]|```)"))
        .with_columns(is_header=line.str.starts_with(">"))
        .with_columns(record=pl.col("is_header").cum_sum())
    )
    if is_all and not lines["is_header"].any():
        raise InputError(f"{name} has no line that starts with “>”. Is it a FASTA file?")
    residues = lines.filter(~pl.col("is_header"))
    if len(odd := residues.filter((pl.col("record") == 0) | line.str.contains(r"[^A-Za-z*\s.-]"))):
        number, typed = odd.select("line", "text").row(0)
        raise InputError(
            f"{name}, line {number:,}: {excerpt(typed)} is neither a header nor the residues "
            "that follow one. Correct the line, or delete it."
        )
    sequences = residues.group_by("record").agg(
        sequence=line.str.replace_all("[^A-Za-z]", "").str.to_uppercase().str.join()
    )
    headers = lines.filter("is_header").join(sequences, "record", "left", maintain_order="left")
    return headers.select(
        "line",
        protein=tidy_targets(headers["text"].str.extract(r"^>\s*(\S+)")),
        taxon=line.str.extract(r"\bOX=([1-9]\d{0,8})\b").cast(pl.Int64, strict=False),
        sequence=pl.col("sequence").replace("", None),
    )


def write_fasta(path: Path, records: Iterable[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f">{name}\n{sequence}\n" for name, sequence in records)
