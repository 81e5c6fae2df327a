"""Find a term as a reader types it."""

import polars as pl

from assessment.formats.text import cells
from assessment.formats.text.layout import excerpt
from assessment.scoring.benchmark import Benchmark
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT


def find_term(benchmark: Benchmark, typed: str) -> tuple[int, str]:
    """By its ID or its name. Gives its number and its aspect."""
    ontology, wanted = benchmark.ontology, " ".join(typed.casefold().split())
    [term] = cells.find_terms(pl.Series([typed.strip()]), ontology).terms.tolist()
    if term == ABSENT and wanted:
        names = enumerate(ontology.term_names)
        term = next((number for number, name in names if name.casefold() == wanted), ABSENT)
    if term == ABSENT:
        raise InputError(f"The ontology has no term {excerpt(typed)}. Give an ID or a whole name.")
    return term, next(aspect for aspect, terms in ontology.aspects.items() if term in terms)
