"""The paragraph that says how a report's numbers were made, and the works that it cites."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from assessment import __version__
from assessment.figures.tables import latex_text
from assessment.report.study import Study
from assessment.scoring.protocol import METRICS


@dataclass(frozen=True)
class Work:
    key: str
    author: str
    title: str
    journal: str
    year: int
    doi: str

    @property
    def mention(self) -> str:
        return f"{self.author.partition(',')[0]}, {self.year}"

    @property
    def bibtex(self) -> str:
        fields = vars(self) | {"title": f"{{{self.title}}}"}
        lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if name != "key"]
        return f"@article{{{self.key},\n{''.join(lines)}}}\n"


CAFA1 = Work(
    "radivojac2013",
    "Radivojac, Predrag and others",
    "A large-scale evaluation of computational protein function prediction",
    "Nature Methods",
    2013,
    "10.1038/nmeth.2340",
)
CAFA3 = Work(
    "zhou2019",
    "Zhou, Naihui and others",
    "The CAFA challenge reports improved protein function prediction and new functional "
    "annotations for hundreds of genes through experimental screens",
    "Genome Biology",
    2019,
    "10.1186/s13059-019-1835-8",
)
INFORMATION = Work(
    "clark2013",
    "Clark, Wyatt T. and Radivojac, Predrag",
    "Information-theoretic evaluation of predicted ontological annotations",
    "Bioinformatics",
    2013,
    "10.1093/bioinformatics/btt228",
)
TALE = Work(
    "cao2021",
    "Cao, Yue and Shen, Yang",
    "TALE: Transformer-based protein function Annotation with joint sequence--Label Embedding",
    "Bioinformatics",
    2021,
    "10.1093/bioinformatics/btab198",
)
DEEPGOPLUS = Work(
    "kulmanov2020",
    "Kulmanov, Maxat and Hoehndorf, Robert",
    "DeepGOPlus: improved protein function prediction from sequence",
    "Bioinformatics",
    2020,
    "10.1093/bioinformatics/btz595",
)
DIAMOND = Work(
    "buchfink2021",
    "Buchfink, Benjamin and Reuter, Klaus and Drost, Hajk-Georg",
    "Sensitive protein alignments at tree-of-life scale using DIAMOND",
    "Nature Methods",
    2021,
    "10.1038/s41592-021-01101-x",
)
ESM = Work(
    "lin2023",
    "Lin, Zeming and others",
    "Evolutionary-scale prediction of atomic-level protein structure with a language model",
    "Science",
    2023,
    "10.1126/science.ade2574",
)
# By a part of a built-in baseline's name.
_OF_BASELINES = {
    "naive": [CAFA1],
    "identity": [CAFA1, DIAMOND],
    "diamond": [DEEPGOPLUS, DIAMOND],
    "deepgo": [DEEPGOPLUS],
    "tale": [TALE],
    "esm": [ESM],
    "ensemble": [DIAMOND, ESM],
}

Sentence = tuple[str, Collection[Work]]  # without its full stop


def sentences(study: Study, checksums: Mapping[str, str]) -> list[Sentence]:
    scope, protocol = study.scope, study.benchmark.protocol
    is_screen = study.benchmark.is_screen
    labels = ", ".join(METRICS[metric].label for metric in study.metrics)
    weighted = [INFORMATION] * any(METRICS[metric].weighted for metric in study.metrics)
    found: list[Sentence] = [
        (f"Predictions were scored with the CAFA platform, version {__version__}", []),
        (f"The mode is {scope.mode}, as CAFA defines it", [CAFA3]),
        (f"Protocol {protocol.label}" if is_screen else protocol.summary.removesuffix("."), []),
        (f"Methods are compared by {labels}", [CAFA1, *weighted]),
    ]
    if scope.resamples:
        text = f"95% intervals are percentiles over {scope.resamples:,} resamples of the proteins"
        anew = ", with the best threshold chosen anew" * any(
            METRICS[m].curve is not None for m in study.metrics
        )
        found.append((f"{text}, from seed {scope.seed}{anew}", []))
    if any(one.bins for own in study.details.values() for one in own.values()):
        found.append(("The breakdowns by kind of protein follow TALE's", [TALE]))
    if names := [method.name for method in study.entrants if method.is_baseline]:
        parts = (part for part in _OF_BASELINES if part in " ".join(names).lower())
        works = dict.fromkeys(work for part in parts for work in _OF_BASELINES[part])
        found.append((f"The baselines are {', '.join(names)}", works))
    files = ", ".join(f"{name} {sha256[:12]}" for name, sha256 in checksums.items())
    return [*found, (f"The SHA-256 checksums of the benchmark's files begin: {files}", [])]


def plain(paragraph: list[Sentence]) -> str:
    return " ".join(
        text + f" ({'; '.join(work.mention for work in works)})" * bool(works) + "."
        for text, works in paragraph
    )


def latex(paragraph: list[Sentence]) -> str:
    return "".join(
        latex_text(text) + f"~\\cite{{{','.join(w.key for w in works)}}}" * bool(works) + ".\n"
        for text, works in paragraph
    )


def bibtex(paragraph: list[Sentence]) -> str:
    return "\n".join(w.bibtex for w in dict.fromkeys(w for _, works in paragraph for w in works))
