"""Names and domains of species, by NCBI taxon ID."""

from pathlib import Path

import polars as pl

from assessment.formats.layout import Column
from assessment.formats.tables import TAXON, Table, parse_taxa
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import ALL

_EUKARYOTES = {
    3702: "Arabidopsis thaliana",
    4577: "Zea mays",
    6239: "Caenorhabditis elegans",
    7227: "Drosophila melanogaster",
    7955: "Danio rerio",
    8355: "Xenopus laevis",
    9031: "Gallus gallus",
    9606: "Homo sapiens",
    9823: "Sus scrofa",
    9913: "Bos taurus",
    10090: "Mus musculus",
    10116: "Rattus norvegicus",
    44689: "Dictyostelium discoideum",
    237561: "Candida albicans",
    284812: "Schizosaccharomyces pombe",
    559292: "Saccharomyces cerevisiae",
}
_PROKARYOTES = {
    83333: "Escherichia coli K-12",
    85962: "Helicobacter pylori",
    99287: "Salmonella Typhimurium",
    160488: "Pseudomonas putida",
    170187: "Streptococcus pneumoniae",
    186497: "Pyrococcus furiosus",
    208963: "Pseudomonas aeruginosa PA14",
    208964: "Pseudomonas aeruginosa PAO1",
    223283: "Pseudomonas syringae",
    224308: "Bacillus subtilis",
    243232: "Methanocaldococcus jannaschii",
    243273: "Mycoplasma genitalium",
    273057: "Saccharolobus solfataricus",
    309800: "Haloferax volcanii",
    321314: "Salmonella Choleraesuis",
    436308: "Nitrosopumilus maritimus",
    453591: "Ignicoccus hospitalis",
    478009: "Halobacterium salinarum",
}
_DOMAIN_SPELLINGS = {
    **dict.fromkeys(("eukarya", "eukaryota", "eukaryote", "eukaryotes"), "eukarya"),
    **dict.fromkeys(("prokarya", "prokaryote", "prokaryotes", "bacteria", "archaea"), "prokarya"),
}


def describe_species(taxa: pl.DataFrame, table: Path | None = None) -> pl.DataFrame:
    """Add `name` and `domain` to rows that have a `taxon`. A table beats the built-in names."""
    known = pl.DataFrame(
        [
            (taxon, name, domain)
            for domain, names in (("eukarya", _EUKARYOTES), ("prokarya", _PROKARYOTES))
            for taxon, name in names.items()
        ],
        schema={"taxon": pl.Int32, "name": pl.String, "domain": pl.String},
        orient="row",
    )
    if table:
        known = pl.concat([_read_species(table), known]).unique("taxon", keep="first")
    described = taxa.cast({"taxon": pl.Int32}).join(known, "taxon", "left", maintain_order="left")
    return described.with_columns(pl.col("name").fill_null(pl.format("Taxon {}", "taxon")))


def _read_species(path: Path) -> pl.DataFrame:
    name = Column("name", ("name", "scientificname"))
    table = Table.read(path, [TAXON, name, Column("domain", ("domain", "superkingdom"))])
    parse_taxa(table)
    spelled = table.rows["domain"].str.to_lowercase()
    domains = spelled.replace_strict(_DOMAIN_SPELLINGS | {"other": ""}, default=None)
    table.refuse(domains.is_null(), "domain", "is not eukarya, prokarya or other")
    table.rows = table.rows.with_columns(domains.replace("", None))
    table.refuse_conflicts("taxon")
    return table.rows.select("taxon", "name", "domain")


def find_species(spelling: str, species: pl.DataFrame | None) -> str:
    """`all`, a domain or a taxon ID, from any of those or from a species' name."""
    wanted = spelling.strip().casefold()
    if wanted == ALL or wanted.isdigit():
        return wanted
    if wanted in _DOMAIN_SPELLINGS and wanted not in ("bacteria", "archaea"):
        return _DOMAIN_SPELLINGS[wanted]
    names = [] if species is None else species.select("name", "taxon").unique().rows()
    if taxon := next((taxon for name, taxon in names if name.casefold() == wanted), None):
        return str(taxon)
    raise InputError(
        f"There is no species {spelling!r} here. Give a taxon ID, a name, eukarya or prokarya."
    )
