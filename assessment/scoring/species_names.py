"""What people call species and domains, besides their scientific names."""

DOMAIN_SPELLINGS = {
    **dict.fromkeys(("eukarya", "eukaryota", "eukaryote", "eukaryotes"), "eukarya"),
    **dict.fromkeys(("prokarya", "prokaryote", "prokaryotes"), "prokarya"),
}
# Everyday names, and UniProt's codes, by which CAFA's papers name species.
_COMMON_NAMES = {
    3702: "arabidopsis, thale cress, arath",
    4577: "maize, corn",
    6239: "worm, c. elegans, caeel",
    7227: "fly, fruit fly, drosophila, drome",
    7955: "zebrafish, danre",
    8355: "xenopus, xenla",
    9031: "chicken, chick",
    9606: "human",
    9823: "pig",
    9913: "cow, cattle, bovin",
    10090: "mouse",
    10116: "rat",
    44689: "dictyostelium, dicdi",
    83333: "e. coli, ecoli",
    224308: "b. subtilis, bacsu",
    237561: "candida, canal",
    284812: "fission yeast, schpo",
    559292: "yeast, budding yeast",
}
_KEYS = DOMAIN_SPELLINGS | {
    name: str(taxon) for taxon, names in _COMMON_NAMES.items() for name in names.split(", ")
}


def species_key(spelling: str) -> str:
    """A taxon ID or a domain, if that is what it means. Or else itself, in small letters."""
    wanted = " ".join(spelling.casefold().split())
    return _KEYS.get(wanted, wanted)
