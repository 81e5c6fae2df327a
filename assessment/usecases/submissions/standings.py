"""Which uploads are ranked. Boards, receipts, mail and the team's page all ask here."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db import models
from django.db.models import F, Q

from assessment.models import Challenge, Submission, SubmissionState, Team
from assessment.models.bulk import RawRows
from assessment.models.challenge import is_late


class Standing(models.TextChoices):
    RANKED = "ranked", "ranked"
    NOT_FINAL = "not_final", "not final"
    UNDESCRIBED = "undescribed", "not described"
    POST_HOC = "post_hoc", "post hoc"
    REPLACED = "replaced", "replaced"
    WITHDRAWN = "withdrawn", "withdrawn"
    DISQUALIFIED = "disqualified", "disqualified"
    FAILED = "failed", "failed"


ON_BOARDS = (Standing.RANKED, Standing.NOT_FINAL, Standing.UNDESCRIBED, Standing.POST_HOC)


class Candidate(NamedTuple):
    """A submission as a plain row. Model instances would take most of a large board's time."""

    pk: int
    received: datetime
    excused_to: datetime | None
    excuse: str
    place_in_upload: int
    withdrawn: datetime | None
    withdrawal_excused_to: datetime | None
    state: str
    variant: str
    is_from_organisers: bool
    method: int
    method_name: str
    is_baseline: bool
    is_final: bool
    lacks_description: bool
    team: int
    team_name: str
    is_anonymous: bool
    disqualification: str


_RELATED: dict[str, Any] = {
    "method_name": F("method__name"),
    "is_baseline": F("method__is_baseline"),
    "is_final": F("method__is_final"),
    "lacks_description": Q(
        method__team__challenge__needs_descriptions=True, method__description=""
    ),
    "team": F("method__team"),
    "team_name": F("method__team__name"),
    "is_anonymous": F("method__team__is_anonymous"),
    "disqualification": F("method__team__disqualification"),
}


def candidates(of: Challenge | Team) -> list[Candidate]:
    return list(map(Candidate._make, candidate_rows(of)))


def candidate_rows(of: Challenge | Team) -> RawRows:
    owner = "method__team" if isinstance(of, Team) else "method__team__challenge"
    rows = Submission.objects.filter(**{owner: of}).order_by().annotate(**_RELATED)
    return RawRows(rows.values_list(*Candidate._fields))


def decide(
    uploads: Iterable[Candidate], cutoff: datetime | None, final_methods: int
) -> dict[Candidate, Standing]:
    """For uploads that are taken to be readable.

    Each method's last upload by the cut-off counts, and its last one after it is shown as post
    hoc. A team's final places go to the methods that it chose, and then to those uploaded last.
    What is withdrawn after the cut-off keeps its place, or a team that had seen its scores could
    promote its best.
    """
    found, seen, places = {}, set(), Counter[int]()
    for upload in sorted(uploads, key=_precedence, reverse=True):
        received = upload.excused_to or upload.received
        is_post_hoc = not upload.is_from_organisers and is_late(received, cutoff)
        withdrawn = upload.withdrawal_excused_to or upload.withdrawn
        if withdrawn and (is_post_hoc or not is_late(withdrawn, cutoff)):
            found[upload] = Standing.WITHDRAWN
            continue
        if (upload.method, is_post_hoc) in seen:
            standing = Standing.REPLACED
        elif is_post_hoc:
            standing = Standing.POST_HOC
        else:
            places[upload.team] += not upload.is_from_organisers
            standing = Standing.RANKED
            if places[upload.team] > final_methods:
                standing = Standing.NOT_FINAL
            elif upload.lacks_description and not upload.is_from_organisers:
                standing = Standing.UNDESCRIBED
        seen.add((upload.method, is_post_hoc))
        if upload.disqualification:
            standing = Standing.DISQUALIFIED
        found[upload] = Standing.WITHDRAWN if upload.withdrawn else standing
    return found


def expected(
    uploads: list[Candidate], cutoff: datetime | None, final_methods: int
) -> dict[Candidate, Standing]:
    """What will stand once the workers have caught up, if the waiting files can be read."""
    failed = {one: Standing.FAILED for one in uploads if one.state == SubmissionState.FAILED}
    return failed | decide((one for one in uploads if one not in failed), cutoff, final_methods)


def _precedence(upload: Candidate) -> tuple[bool, datetime, int, int]:
    return upload.is_final, upload.received, -upload.place_in_upload, upload.pk
