"""Sort the files of an upload into models, as they are read."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

import numpy as np

from assessment.formats.predictions import piles
from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.predictions.file import KEYWORDS, PredictionFile
from assessment.formats.predictions.numbering import Numbering
from assessment.formats.predictions.piles import Pile, Rows, Scratch
from assessment.formats.text import limits
from assessment.formats.text.report import LISTED_FILES, Report
from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.compiled import index, kernel
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from assessment.scoring.terms.ontology import Ontology


@dataclass
class Model:
    """The files of one method. A *place* is a target in an aspect: target × aspects + aspect."""

    report: Report
    pile: Pile = field(default_factory=Pile)
    layouts: dict[str, None] = field(default_factory=dict)
    first_target: str = ""
    file_of_place: Ints = field(default_factory=lambda: np.empty(0, np.int32))  # from 1; or 0
    overlap: tuple[int, int, int] | None = None  # the first place that two files have, and those

    def describe(self, file: PredictionFile) -> None:
        report = self.report
        report.add_file(file.name)
        if len(self.layouts) < LISTED_FILES:
            self.layouts[f"CAFA: {file.layout}" if file.is_cafa else file.layout] = None
        report.layout = "; ".join(self.layouts)
        report.keywords = list(dict.fromkeys(report.keywords + file.report.keywords))[:KEYWORDS]
        report.rows_read += file.report.rows_read
        report.note_all(file.report)
        self.first_target = self.first_target or file.first_target

    def claim(self, places: Ints, file: int) -> None:
        earlier = self.file_of_place[places]
        if not self.overlap:
            for clash in earlier.nonzero()[0][:1]:
                self.overlap = int(places[clash]), int(earlier[clash]), file
        self.file_of_place[places] = file


class Upload:
    """Takes the rows of one file at a time, whose model is not sure until it ends.

    `targets` ends with the name that stands for every target. Without them, any name passes.
    """

    def __init__(self, name: str, ontology: Ontology, targets: Names | None) -> None:
        self.name, self.ontology, self.listed_targets = name, ontology, targets
        self.file_names: list[str] = []
        self._numbering = Numbering()
        self._models: dict[tuple[str, str], Model] = {}
        self._scratch = Scratch()
        self._row_count = 0
        self._file_ends: list[int] = []  # in rows
        self._latest_file: Ints = np.empty(0, np.int32)  # of any model, by place
        # Of the file that is being read. Its places are in the order of their first rows.
        self._pile, self._places = Pile(), list[Ints]()

    def close(self) -> None:
        self._scratch.close()

    @property
    def targets(self) -> Names:
        return self.listed_targets or self._numbering.names()

    def numbered(self, block: CheckedBlock) -> CheckedBlock:
        """With no list of targets, each block has numbered its own."""
        if self.listed_targets:
            return block
        return replace(block, owners=self._numbering.numbers(block.targets)[block.owners])

    def add_rows(self, lines: Ints, owners: Ints, terms: Ints, scores: Floats) -> None:
        """`owners` are those of a `numbered` block."""
        start, self._row_count = self._row_count, self._row_count + len(terms)
        numbers = np.arange(start, self._row_count, dtype=np.int32)
        self._pile.add(Rows(numbers, lines, owners, terms, scores))

        aspects = self.ontology.aspect_numbers, len(self.ontology.aspects)
        self._latest_file = self._covering(self._latest_file)
        self._places.append(
            _new_places(owners, terms, *aspects, self._file_number, self._latest_file)
        )

        every = [*(model.pile for model in self._models.values()), self._pile]
        if sum(pile.held for pile in every) > piles.HELD_ROWS:
            for pile in every:
                pile.spill(self._scratch, self._target_count)

    def end_file(self, file: PredictionFile) -> None:
        if file.method not in self._models:
            self._models[file.method] = Model(Report(author=file.author, model=file.model))
        model = self._models[file.method]
        model.describe(file)
        model.file_of_place = self._covering(model.file_of_place)
        for places in self._places:
            model.claim(places, self._file_number)
        model.pile.absorb(self._pile)
        self._pile, self._places = Pile(), []
        self.file_names.append(file.name)
        self._file_ends.append(self._row_count)
        if len(self._models) > limits.MODELS:
            self._refuse_several_authors()
            raise InputError(f"{self.name} holds more than {limits.MODELS} models. Leave some out.")

    def models(self) -> list[Model]:
        if not self._models:
            raise InputError(f"{self.name} holds no prediction file. Pack it again, with one.")
        self._refuse_several_authors()
        return [self._models[key] for key in sorted(self._models)]

    def file_of_row(self, number: int) -> str:
        return self.file_names[bisect_right(self._file_ends, number)]

    @property
    def _file_number(self) -> int:
        return len(self.file_names) + 1

    @property
    def _target_count(self) -> int:
        return len(self.listed_targets or self._numbering)

    def _covering(self, by_place: Ints) -> Ints:
        """Long enough for every target so far. It doubles, so that it is seldom copied."""
        missing = self._target_count * len(self.ontology.aspects) - len(by_place)
        if missing <= 0:
            return by_place
        longer = np.zeros(len(by_place) + max(missing, len(by_place)), np.int32)
        longer[: len(by_place)] = by_place
        return longer

    def _refuse_several_authors(self) -> None:
        files = {author: model.report.files[0] for (_, author), model in self._models.items()}
        if len(files) > 1:
            first, second, *_ = files.values()
            raise InputError(
                f"{first} and {second} do not have the same AUTHOR. "
                "Give every file the same AUTHOR line."
            )


@kernel
def _new_places(
    owners: Ints, terms: Ints, aspect_of: Ints, aspects: int, file: int, latest_file: Ints
) -> Ints:
    """The places that `file` has not had so far."""
    places, count = np.empty(len(owners), np.int64), 0
    for row in range(len(owners)):
        place = owners[row] * aspects + aspect_of[index(terms[row])]
        if latest_file[index(place)] != file:
            latest_file[index(place)] = file
            places[count] = place
            count += 1
    return places[:count].copy()
