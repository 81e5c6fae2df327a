"""Pass each file of an upload on, block by block or, if it is small, together with others."""

from collections.abc import Callable, Iterator

from assessment.formats.predictions.checking import CheckedBlock
from assessment.formats.predictions.file import PredictionFile
from assessment.formats.predictions.plain_text import PlainText
from assessment.formats.predictions.small_files import SmallFiles
from assessment.formats.predictions.upload import Upload
from assessment.formats.text.blocks import Block, LineError
from assessment.formats.text.column_choice import ColumnChoice
from assessment.formats.text.limits import Budget


class Intake:
    """What the files of one upload share. `check` is for a block of plain rows."""

    def __init__(
        self, upload: Upload, choice: ColumnChoice, check: Callable[[Block], CheckedBlock]
    ) -> None:
        self.upload, self.choice, self.budget = upload, choice, Budget(upload.name)
        self._small = SmallFiles(upload, check)

    def add_blocks(self, file: PredictionFile, blocks: Iterator[CheckedBlock], unit: str) -> None:
        self.flush()
        try:
            for block in map(self.upload.numbered, blocks):
                self.budget.spend(rows=block.rows_read)
                block.lines += file.line_count
                file.add(block)
                self.upload.add_rows(block.lines, block.owners, block.terms, block.scores)
        except LineError as error:
            raise error.located(file.name, file.line_count, unit) from None
        self._close(file)
        self.upload.end_file(file)

    def add_small(self, file: PredictionFile, plain: PlainText | None) -> None:
        """Without `plain`, the file has no rows."""
        if plain:
            self.budget.spend(rows=plain.row_count)
            file.add_plain(plain)
        self._close(file)
        self._small.add(file, plain)

    def flush(self) -> None:
        self._small.flush()

    def _close(self, file: PredictionFile) -> None:
        file.check_ending()
        if file.name != self.upload.name:
            file.take_model_from_name()
