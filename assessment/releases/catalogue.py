"""What can be fetched, and from where. Users choose among names, and never give an address."""

import os

from assessment.scoring.errors import InputError

KINDS = ("ontology", "annotations", "sequences", "taxonomy")
ALL_OF_UNIPROT = "uniprot"

# By the end of the variable CAFA_SOURCE_… with which an operator names a mirror.
_PROVIDERS = {
    "GO": "https://current.geneontology.org",
    "GO_ARCHIVE": "https://release.geneontology.org",
    "GOA": "https://ftp.ebi.ac.uk/pub/databases/GO/goa",
    "UNIPROT": "https://ftp.uniprot.org/pub/databases/uniprot",
    "NCBI": "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy",
}

# GO's files, by their names until June 2026 and since. The first five name proteins by UniProt's
# accessions, and the others by their database's own IDs.
AT_GO = {
    "human": ("goa_human", "HUMAN-uniprot"),
    "chicken": ("goa_chicken", "CHICK-uniprot"),
    "cow": ("goa_cow", "BOVIN-uniprot"),
    "dog": ("goa_dog", "CANLF-uniprot"),
    "pig": ("goa_pig", "PIG-uniprot"),
    "dictybase": ("dictybase", "DICDI-mod"),
    "flybase": ("fb", "DROME-mod"),
    "mgi": ("mgi", "MOUSE-mod"),
    "pombase": ("pombase", "SCHPO-mod"),
    "rgd": ("rgd", "RAT-mod"),
    "sgd": ("sgd", "YEAST-mod"),
    "wormbase": ("wb", "CAEEL-mod"),
    "zfin": ("zfin", "DANRE-mod"),
}
# UniProt-GOA's files, all by accession.
AT_GOA = (
    ALL_OF_UNIPROT,
    "arabidopsis",
    "dicty",
    "fly",
    "mouse",
    "rat",
    "worm",
    "yeast",
    "zebrafish",
)
ANNOTATION_SETS = (ALL_OF_UNIPROT, *sorted([*AT_GOA[1:], *list(AT_GO)[:5]]), *list(AT_GO)[5:])


def provider(name: str) -> str:
    return (os.environ.get(f"CAFA_SOURCE_{name}") or _PROVIDERS[name]).rstrip("/")


def checked_sets(names: list[str]) -> list[str]:
    wanted = sorted({name.strip().casefold() for name in names})
    if unknown := set(wanted) - set(ANNOTATION_SETS):
        choices = ", ".join(ANNOTATION_SETS)
        raise InputError(f"There are no annotations “{min(unknown)[:80]}”. Use {choices}.")
    if not wanted or (ALL_OF_UNIPROT in wanted and len(wanted) > 1):
        raise InputError(
            f"Choose either {ALL_OF_UNIPROT}, which has every species, or some others."
        )
    return wanted
