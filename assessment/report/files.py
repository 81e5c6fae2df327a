"""A report's files. They follow from the study alone, and hold no time and no path."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import jinja2

from assessment.figures.chart import FORMATS, file_stem
from assessment.figures.drawing import draw
from assessment.figures.glossary import GLOSSARY
from assessment.figures.tables import Row, csv_text, latex_text
from assessment.formats.challenge.background import read_profile
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.report import contents, methods_text
from assessment.report.study import Study

_PAGES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
_PAPER = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=15mm]{geometry}
\usepackage{booktabs,longtable,graphicx}
\begin{document}
\small\sloppy
%s
\bibliographystyle{plain}
\bibliography{references}
\end{document}
"""


@dataclass(frozen=True)
class Origin:
    title: str
    names: Row  # the challenge and the benchmark, as columns of each CSV file
    files: Mapping[str, str]  # the SHA-256 of each that defines the benchmark
    predictions: Mapping[str, str]  # and of each method's


def report_files(
    study: Study, files: ChallengeFiles, origin: Origin, show: Callable[[int, int], None]
) -> Iterator[tuple[str, bytes]]:
    """Each name and content. `show` is told how many figures of how many are drawn."""
    sections = list(contents.sections(study, read_profile(files, study.benchmark)))
    for name, text in _texts(study, files, origin, sections):
        yield name, text.encode()
    charts = [chart for section in sections for chart in section.charts]
    for done, chart in enumerate(charts):
        show(done, len(charts))
        for kind, content in draw(chart, FORMATS).items():
            yield f"figures/{chart.file_stem}.{kind}", content


def _texts(
    study: Study, files: ChallengeFiles, origin: Origin, sections: list[contents.Section]
) -> Iterator[tuple[str, str]]:
    names = {**origin.names, "protocol": study.benchmark.protocol.label}
    start = f"tables/{file_stem(*names.values())[:100]}-"
    paragraph = methods_text.sentences(study, origin.files)
    paper = [rf"\section*{{{latex_text(origin.title)}}}", r"\input{methods}"]
    for section in sections:
        paper.append(rf"\section*{{{latex_text(section.title)}}}")
        for table, about in section.tables:
            more = {**about, **({"metric": table.metric} if table.metric else {}), **names}
            yield f"{start}{table.name}.csv", csv_text({**row, **more} for row in table.rows)
            yield f"tables/{table.name}.tex", table.latex()
            paper.append(rf"\input{{tables/{table.name}}}")
        paper += [rf"\includegraphics{{figures/{chart.file_stem}}}" for chart in section.charts]
    scores = ({**row, **names} for row in contents.every_score(study))
    yield f"{start}all-boards.csv", csv_text(scores)
    yield "methods.tex", methods_text.latex(paragraph)
    yield "references.bib", methods_text.bibtex(paragraph)
    yield "report.tex", _PAPER % "\n".join(paper)
    yield "protocol.json", study.benchmark.protocol.to_json()
    page = _PAGES.get_template("index.html").render(
        origin=origin,
        csv_start=start,
        sections=sections,
        paragraph=methods_text.plain(paragraph),
        formats=FORMATS,
        glossary=GLOSSARY,
        lacking=_lacking(files),
    )
    yield "index.html", page


def _lacking(files: ChallengeFiles) -> list[str]:
    needs = {
        "train_terms": "Label frequency and the training sets need train_terms.tsv.",
        "identities": "Sequence identity needs identities.tsv. An alignment baseline adds it on a "
        "site, and “cafa report --align” works it out.",
    }
    return [] if files.is_screen else [needs[role] for role in needs if role not in files.paths]
