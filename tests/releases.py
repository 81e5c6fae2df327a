"""Small annotation releases for the ontology of `small`, with protein binding added."""

from tests import small
from tests.small import go

BINDING, PROTEIN_BINDING = 5488, 5515
ONTOLOGY = small.ONTOLOGY + "".join(
    f"\n[Term]\nid: {go(term)}\nnamespace: molecular_function\nis_a: {go(parent)}\n"
    for term, parent in [(BINDING, 1), (PROTEIN_BINDING, BINDING)]
)


def row(protein, term, day="20200101", evidence="IDA", qualifier="enables", **more):
    aspect = more.get("aspect", "P" if 10 < term < 90 else "F")
    taxon = more.get("taxon", "taxon:9606")
    cells = ["UniProtKB", protein, "sym", qualifier, go(term), "PMID:1", evidence, "", aspect]
    cells += ['a 5" name', "", "protein", taxon, day, "UniProt", "", ""]
    return "\t".join(cells[: more.get("columns", 17)]) + "\n"


def gaf(*rows):
    return "!gaf-version: 2.2\n!made for a test\n" + "".join(rows)


T0 = [row("P1", 4), row("P2", 2), row("P3", 3), row("P1", 13), row("T3", 14)]
GAINED_FIRST = [row("T1", 4, "20210101"), row("T3", 2, "20210101")]
GAINED_LATER = [row(target, 3, "20220101") for target in ("T2", "T4", "T5")]
FILES = {
    "go.obo": ONTOLOGY,
    "targets.fasta": small.FILES["targets.fasta"],
    "sequences.fasta": small.FILES["train.fasta"],
    "t0.gaf": gaf(*T0),
    "t1.gaf": gaf(*T0, *GAINED_FIRST),
    "t2.gaf": gaf(*T0, *GAINED_FIRST, *GAINED_LATER),
}
# On MFO NK, the first leads with t1, and the second with t2.
EARLY = small.table([("T1", 4, 0.9)])
LATE = small.table((target, 3, 0.9) for target in ("T2", "T4", "T5"))
