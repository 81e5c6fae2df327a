"""Turn the rows of a model into predictions, and complete its report."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assessment.formats.predictions.piles import Dropped
from assessment.formats.predictions.upload import Model, Upload
from assessment.formats.text.layout import excerpt
from assessment.formats.text.report import Report, example
from assessment.scoring.errors import InputError, NoRowsError
from assessment.scoring.terms.annotations import EVERY_TARGET, Annotations
from assessment.scoring.terms.aspects import aspect_label, in_customary_order
from assessment.scoring.terms.cap import within_cap


@dataclass(frozen=True)
class Reading:
    """`predictions` are not capped: the protocol does that, each time they are scored."""

    predictions: Annotations
    report: Report

    def method_name(self, upload_name: str, models_in_upload: int) -> str:
        return method_name(self.report, upload_name, models_in_upload)


def method_name(report: Report, upload_name: str, models_in_upload: int) -> str:
    model = report.model[:20] or "unnumbered"
    return upload_name if models_in_upload == 1 else f"{upload_name} (model {model})"


def check_coverage(upload: Upload, model: Model) -> None:
    """Count the targets covered, and refuse a model for which ones they are."""
    report, targets, aspects = model.report, upload.targets, list(upload.ontology.aspects)
    report.targets = len(targets) - 1 if upload.listed_targets else None
    owners, in_aspect = np.divmod(np.flatnonzero(model.file_of_place > 0), len(aspects))
    if not len(owners):
        raise NoRowsError(_why_nothing_is_left(upload, model))
    if model.overlap:  # files are one method only if they divide the work between them
        place, first, second = model.overlap
        target, aspect = divmod(place, len(aspects))
        raise InputError(
            f"{upload.file_names[first - 1]} and {upload.file_names[second - 1]} both predict "
            f"{targets[target]} in {aspect_label(aspects[aspect])}. If they are "
            "different methods, give each on its own. If they are one, join them into one file."
        )
    is_for_all = owners == targets.positions([EVERY_TARGET])[0]
    if is_for_all.any() and not is_for_all.all():
        raise InputError(
            f"{upload.name} has rows for every target (“*”) and for single ones. Use one kind."
        )
    covered = np.bincount(in_aspect, minlength=len(aspects))
    covered *= (report.targets or 1) if is_for_all.any() else 1
    by_aspect = dict(zip(aspects, covered.tolist(), strict=True))
    report.targets_covered = {aspect: by_aspect[aspect] for aspect in in_customary_order(by_aspect)}


def predictions_in_parts(
    upload: Upload, model: Model, term_cap: int | None
) -> Iterator[Annotations]:
    """Each target that has rows is in one part. The report is complete after the last."""
    report, targets, ontology = model.report, upload.targets, upload.ontology
    over_cap = Dropped()
    for one in model.pile.ranges(len(targets)):
        terms, scores = one.rows.terms[one.kept], one.rows.scores[one.kept]
        part = Annotations(
            targets.take(one.targets), one.offsets[:-1], one.offsets[1:], terms, scores
        )
        report.rows_kept += len(terms)
        if term_cap:
            over_cap.add(one.rows, one.kept[~within_cap(part, ontology, term_cap)])
        if len(terms):
            yield part.take(np.flatnonzero(part.sizes > 0))
    report.rows_kept -= over_cap.count
    for reason, dropped in (("duplicate", model.pile.duplicates), ("over_cap", over_cap)):
        examples = [
            example(
                upload.file_of_row(row), line, f"{targets[owner]} {ontology.terms[term]} {score:g}"
            )
            for row, line, owner, term, score in dropped.first
        ]
        report.note(reason, dropped.count, examples)


def _why_nothing_is_left(upload: Upload, model: Model) -> str:
    name, report, first_target = upload.name, model.report, model.first_target
    targets, ontology = upload.targets, upload.ontology
    if not report.rows_read:
        skipped = "".join(f" ({one.count:,} {one.description})" for one in report.findings[:1])
        return f"{name} has no rows{skipped}. It needs at least one prediction."
    if report.count("unknown_target") + report.count("other_protein") == report.rows_read:
        line = report.findings[0].examples[0]["line"]
        return (
            f"{name} names none of the targets. Line {line:,} has {excerpt(first_target)}, "
            f"and the targets look like “{targets[0]}”. Use the IDs of the challenge's targets."
        )
    causes = "; ".join(
        f"{finding.count:,} {finding.description}, such as line {finding.examples[0]['line']:,}, "
        f"{excerpt(finding.examples[0]['text'])}"
        for finding in report.findings
        if finding.description.startswith("dropped")
    )
    return f"{name} has no usable row ({causes}). Terms look like “{ontology.terms[0]}”."
