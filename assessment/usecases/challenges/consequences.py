"""What a change would do, so that an organiser is told before it is made."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.http import QueryDict
from django.utils import timezone

from assessment.models import Challenge, Event
from assessment.scoring.errors import InputError
from assessment.usecases.challenges import cutoffs
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import Candidate, Standing

_Ranking = tuple[datetime | None, dict[Candidate, Standing]]
_NOT_REPEATED = ("confirm", "csrfmiddlewaretoken")


@dataclass
class Consequences:
    notes: list[str] = field(default_factory=list)  # such as what cannot be undone
    moves: list[str] = field(default_factory=list)  # each upload that gains or loses its rank
    progress: list[str] = field(default_factory=list)  # what changes as uploads and scores come in

    def add(self, other: "Consequences") -> None:
        self.notes += other.notes
        self.moves += other.moves
        self.progress += other.progress

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.notes, self.moves]).encode()).hexdigest()[:16]

    def require(self, answer: str | None) -> None:
        """A page's yes is the digest, so it holds only for the consequences that were shown."""
        if (self.notes or self.moves) and answer != self.digest:
            raise UnconfirmedError(self)

    def asked_again(self, sent: QueryDict) -> list[tuple[str, str]]:
        """The fields of a form that sends the same once more, with a yes."""
        own = ((n, v) for n in sent if n not in _NOT_REPEATED for v in sent.getlist(n))
        return [*own, ("confirm", self.digest)]


class UnconfirmedError(InputError):
    """Raise it inside the change's transaction, which is then rolled back."""

    def __init__(self, consequences: Consequences) -> None:
        super().__init__("Nothing was changed, since this needs to be confirmed.")
        self.consequences = consequences


@contextmanager
def changing(user: User | None, challenge: Challenge) -> Iterator[Consequences]:
    """A transaction for any change that may move a cut-off or a rank. It records what moved."""
    with transaction.atomic():
        challenge.lock()
        challenge.refresh_from_db()
        started, uploads = timezone.now(), standings.candidates(challenge)
        before, found = _rankings(challenge, uploads), Consequences()
        yield found
        cutoffs.follow_deadline(challenge, started)
        # The same uploads, read again, since a rule may have changed what they lack.
        latest = {one.pk: one for one in standings.candidates(challenge)}
        after = _rankings(challenge, [latest.get(one.pk, one) for one in uploads])
        for where in filter(after.__contains__, before):
            (old_cutoff, old), (new_cutoff, new) = before[where], after[where]
            if old_cutoff != new_cutoff:
                span = f"from {_time(challenge, old_cutoff)} to {_time(challenge, new_cutoff)}"
                is_now = new_cutoff and started <= new_cutoff <= timezone.now()
                told = f"from {_time(challenge, old_cutoff)} to now" if is_now else span
                found.notes.append(f"The cut-off{where} moves {told}. Teams see the new one.")
                if where:
                    Event.log(user, f"moved the cut-off{where} {span}", challenge)
            found.moves += moves(old, new, where)


def moves(
    old: dict[Candidate, Standing], new: dict[Candidate, Standing], where: str = ""
) -> list[str]:
    now = {upload.pk: standing for upload, standing in new.items()}
    return [
        f"{upload.team_name}: {upload.method_name} (submission {upload.pk}) goes from "
        f"{old[upload].label} to {now[upload.pk].label}{where}."
        for upload in sorted(old, key=lambda upload: (upload.team_name, upload.pk))
        if (old[upload] == Standing.RANKED) != (now[upload.pk] == Standing.RANKED)
    ]


def _rankings(challenge: Challenge, uploads: list[Candidate]) -> dict[str, _Ranking]:
    current = challenge.benchmarks.filter(is_superseded=False)
    ends = {f" on benchmark {one.number}": one.cutoff for one in current}
    return {
        where: (cutoff, standings.expected(uploads, cutoff, challenge.final_methods))
        for where, cutoff in (ends or {"": challenge.deadline}).items()
    }


def _time(challenge: Challenge, moment: datetime | None) -> str:
    return challenge.local_time(moment) if moment else "none"
