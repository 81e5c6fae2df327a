"""What a team says of its methods, and what of that others see."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from assessment.models import Event, Method, Submission
from assessment.models.bulk import one_of
from assessment.models.team import KEYWORDS
from assessment.scoring.errors import InputError
from assessment.usecases.challenges import cutoffs
from assessment.usecases.text import one_line, without_controls

FIELDS = ("description", "keywords", "code_url", "paper")
Facts = dict[str, Any]  # the FIELDS, and the team's `affiliations`

_HIDDEN = dict.fromkeys((*FIELDS, "affiliations"), "") | {"keywords": ()}


@transaction.atomic
def describe(user: User, method: Method, **changes: Any) -> None:
    tidy = {"description": without_controls, "keywords": _keywords}
    changes = {name: tidy.get(name, one_line)(value) for name, value in changes.items()}
    if "description" in changes:
        changes["description"] = changes["description"].strip()
    changes = {name: value for name, value in changes.items() if value != getattr(method, name)}
    if changes.get("description") == "" and method.team.challenge.needs_descriptions:
        raise InputError("Methods need a description here, so change it instead of removing it.")
    if "description" in changes and not method.description and _has_missed_its_rank(method):
        raise InputError(
            "The scores are revealed, so it is too late for the description that this method "
            "needed for a rank."
        )
    if changes:
        vars(method).update(changes)
        method.save(update_fields=list(changes))
        Event.log(user, f"changed the {', '.join(changes)} of “{method}”", method.team)


def _has_missed_its_rank(method: Method) -> bool:
    """Or a team could look at its scores, and then decide whether to be ranked."""
    challenge = method.team.challenge
    reveal = cutoffs.first_reveal(challenge)
    if not (challenge.needs_descriptions and reveal and reveal <= timezone.now()):
        return False
    return method.submissions.filter(received__lte=reveal, is_from_organisers=False).exists()


def own_facts(method: Method) -> Facts:
    facts = {name: getattr(method, name) for name in FIELDS}
    return facts | {"affiliations": method.team.affiliations}


def public_facts(method: Method) -> Facts:
    """Any of them could give an anonymous team away."""
    return dict(_HIDDEN) if method.team.is_anonymous else own_facts(method)


def facts_by_submission(submissions: Iterable[int]) -> dict[int, Facts]:
    """The public ones. A method without keywords of its own has those of its file."""
    rows = Submission.objects.filter(pk__in=one_of(submissions)).order_by()
    own = (f"method__{name}" for name in (*FIELDS, "team__affiliations"))
    found = {}
    for pk, in_file, is_anonymous, *values in rows.values_list(
        "pk", "keywords", "method__team__is_anonymous", *own
    ):
        facts = dict(zip(_HIDDEN, values, strict=True))
        found[pk] = dict(_HIDDEN) if is_anonymous else facts | {"keywords": values[1] or in_file}
    return found


def _keywords(typed: Iterable[str]) -> list[str]:
    known = {word.casefold(): word for word in KEYWORDS}
    words = [word.strip().casefold() for text in typed for word in text.split(",") if word.strip()]
    if unknown := next((word for word in words if word not in known), None):
        raise InputError(f"“{unknown[:80]}” is not one of CAFA's keywords: {', '.join(KEYWORDS)}.")
    return [word for key, word in known.items() if key in words]
