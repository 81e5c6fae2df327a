"""Names and domains of species, by NCBI taxon ID."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from assessment.formats.challenge.tables import TAXON, Table, parse_taxa
from assessment.formats.challenge.taxonomy import read_taxonomy
from assessment.formats.text.layout import Column
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import ALL, DOMAINS
from assessment.scoring.species_names import DOMAIN_SPELLINGS, species_key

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
# Kaggle's list has NCBI's search terms, such as “homo sapiens[All Names]”.
_SEARCH_TERM = pl.col("name").str.extract(r"(?i)^(.+?)\s*\[(?:all names|organism)\]$")
_PLAIN_NAME = pl.coalesce(
    _SEARCH_TERM.str.head(1).str.to_uppercase() + _SEARCH_TERM.str.slice(1), "name"
)

# A CAFA target ID is a letter, the taxon, and seven digits.
TAXON_IN_CAFA_ID = pl.col("target").str.extract(r"^[TM]([1-9]\d{2,6})\d{7}$").cast(pl.Int32)


def describe_species(
    taxa: pl.DataFrame, table: Path | None = None, dump: Path | None = None
) -> pl.DataFrame:
    """Give each `taxon` a `name` and a `domain`: from a table, built in, or from NCBI's dump."""
    built_in = pl.DataFrame(
        [
            (taxon, name, domain)
            for domain, names in (("eukarya", _EUKARYOTES), ("prokarya", _PROKARYOTES))
            for taxon, name in names.items()
        ],
        schema={"taxon": pl.Int32, "name": pl.String, "domain": pl.String},
        orient="row",
    )
    taxa = taxa.cast({"taxon": pl.Int32})
    sources = [*([_read_species(table)] if table else []), built_in]
    sources += [read_taxonomy(dump, taxa["taxon"])] if dump else []
    known = pl.concat(sources).group_by("taxon").agg(pl.all().drop_nulls().first())
    return taxa.join(known, "taxon", "left", maintain_order="left").with_columns(
        pl.col("name").fill_null(pl.format("Taxon {}", "taxon")),
        pl.col("domain").replace("other", None),
    )


def _read_species(path: Path) -> pl.DataFrame:
    taxon = replace(TAXON, headers=("taxon", "taxonid", "taxid", "id"))
    name = Column("name", ("name", "scientificname", "species"))
    domain = Column("domain", ("domain", "superkingdom"), optional=True)
    table = Table.read(path, [taxon, name, domain])
    parse_taxa(table)
    spelled = (
        table.rows["domain"]
        if "domain" in table.rows
        else table.rows["name"].clear(len(table.rows))
    )
    domains = spelled.str.to_lowercase().replace_strict(
        DOMAIN_SPELLINGS | {"bacteria": "prokarya", "archaea": "prokarya", "other": "other"},
        default=None,
    )
    table.refuse(
        domains.is_null() & spelled.is_not_null(), "domain", "is not eukarya, prokarya or other"
    )
    table.rows = table.rows.with_columns(domain=domains, name=_PLAIN_NAME)
    table.refuse_conflicts("taxon")
    return table.rows.select("taxon", "name", "domain")


def find_species(spelling: str, species: pl.DataFrame | None) -> str:
    """`all`, a domain or a taxon ID, from any of those or from a species' name."""
    if (wanted := species_key(spelling)) in (ALL, *DOMAINS) or wanted.isdigit():
        return wanted
    names = [] if species is None else species.select("name", "taxon").unique().rows()
    if taxon := next((taxon for name, taxon in names if name.casefold() == wanted), None):
        return str(taxon)
    raise InputError(
        f"There is no species {spelling!r} here. Give a taxon ID, a name, eukarya or prokarya."
    )
