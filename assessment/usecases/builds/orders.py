"""Order a build, and order its publication. `handlers` is the worker's side."""

from collections.abc import Collection, Mapping
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.models import Build, BuildFile, Challenge, Event, Queue, Round
from assessment.models.challenge import is_late
from assessment.scoring.errors import InputError
from assessment.storage.files import local_path, removing_files_on_error
from assessment.usecases import access
from assessment.usecases.builds import ranking
from assessment.usecases.builds.forms import BenchmarkBuildForm, BuildForm, ChallengeBuildForm
from assessment.usecases.challenges.consequences import Consequences

ANNOTATIONS = "annotations"  # a result that serves the preview, and is never published
CHANGEABLE = ("draft", "failed", "ready")


def form_for(
    user: User, challenge: Challenge | None, *data: Any, draft: Build | None = None
) -> BuildForm:
    if not (access.organises(user, challenge) if challenge else access.may_create_challenges(user)):
        raise PermissionDenied
    return (BenchmarkBuildForm if challenge else ChallengeBuildForm)(user, *data, draft=draft)


@removing_files_on_error()
def start(user: User, challenge: Challenge | None, form: BuildForm) -> Build:
    """A benchmark for `challenge` or, without one, a new challenge. The form is valid."""
    options = _options(challenge, form)
    files = _stored(form.inputs())
    with transaction.atomic():
        build = Build(is_benchmark=bool(challenge), challenge=challenge, creator=user)
        _fill(build, form, options, files)
        begin(user, build)
    return build


@removing_files_on_error()
def save_draft(user: User, draft: Build, form: BuildForm, dropped: Collection[str]) -> None:
    """Keep all that was typed and uploaded, even where the form has errors.

    A build that has run becomes a draft again. `dropped` are the roles of uploads to remove.
    """
    options: dict[str, Any] = {"typed": form.typed()}
    if public_from := (draft.options or {}).get("public_from"):  # which a series has set
        options["public_from"] = public_from
    for role in dropped:
        form.kept.pop(role, None)
    form.full_clean()
    if is_late(timezone.now(), form.cleaned_data.get("deadline")):
        form.add_error("deadline", "That time has passed, so no team could ever upload.")
    if form.is_valid():
        try:
            options |= _options(draft.challenge, form)
        except InputError as error:
            form.add_error(None, str(error))
    given = {role: form.data.get(f"{role}_path") for role in form.roles}
    given = {
        role: path for role, path in given.items() if path and not form.has_error(f"{role}_path")
    }
    files = _stored(given | {role: form.files[role] for role in form.roles if role in form.files})
    with transaction.atomic():
        if draft.pk:
            _require_state(draft, CHANGEABLE, "changed")
            if Round.objects.filter(build=draft).exists():
                raise InputError("The build is a round of a series, which gives it its files.")
            kept = [file.pk for role, file in form.kept.items() if role not in files]
            draft.files.exclude(pk__in=kept).delete()
            draft.jobs.all().delete()
        draft.creator = draft.creator or user
        _fill(draft, form, options, files)
    form.kept = {file.role: file for file in draft.files.exclude(file="")}


def is_complete(draft: Build) -> bool:
    return "protocol" in draft.options


@transaction.atomic
def begin(user: User | None, build: Build) -> None:
    _require_state(build, ("draft",), "started")
    if not is_complete(build):
        raise InputError("The build's form has errors. Correct them first.")
    challenge = build.challenge
    job_queue.enqueue(
        "build", challenge=challenge, build=build, requester=user, queue=Queue.BUILDING
    )
    if challenge:
        Event.log(user, f"began to build the benchmark “{build.name}”", challenge)


def _options(challenge: Challenge | None, form: BuildForm) -> dict[str, Any]:
    data, times = form.cleaned_data, ("t0_date", "t1_date", "deadline")
    options: dict[str, Any] = {name: data[name].isoformat() for name in times if data.get(name)}
    options["typed"] = form.typed()
    if challenge:
        _check_benchmark(challenge, {*form.inputs(), *form.kept}, "t0_date" in options)
        return options | {"protocol": challenge.protocol_settings}
    Challenge.require_free(data["slug"])
    own = {name: data[name] for name in ("slug", "description")}
    return options | own | {"protocol": data["changes"]}


def _stored(inputs: Mapping[str, Any]) -> dict[str, BuildFile]:
    """The slow half. Their records are not yet saved."""
    files = {role: BuildFile(role=role) for role in inputs}
    for role, given in inputs.items():
        if isinstance(given, str):
            files[role].import_path = given
        else:
            files[role].file.save(given.name, given, save=False)
    return files


def _fill(
    build: Build, form: BuildForm, options: dict[str, Any], files: Mapping[str, BuildFile]
) -> None:
    name = form.cleaned_data.get("name" if build.is_benchmark else "title")
    build.name, build.options, build.preview = name or "Without a name", options, None
    build.save()
    build.files.add(*files.values(), bulk=False)


def _require_state(build: Build, states: Collection[str], verb: str) -> None:
    state = Build.objects.select_for_update().get(pk=build.pk).state
    if state not in states:
        raise InputError(
            f"The build cannot be {verb}, since it is {'a ' * (state == 'draft')}{state}."
        )


@transaction.atomic
def request_publication(
    user: User | None,
    build: Build,
    reveal: bool = False,
    private_truth: bool = False,
    only_naive: bool = False,
) -> Consequences:
    state = Build.objects.select_for_update().get(pk=build.pk).state
    if state != "ready":
        raise InputError(f"Only a build that is ready can be published, and this one is {state}.")
    choices = {"reveal": reveal, "private_truth": private_truth, "only_naive": only_naive}
    for name in ("only_naive",) if build.is_benchmark else ("reveal", "private_truth"):
        if choices[name]:
            kind = "a benchmark" if build.is_benchmark else "a new challenge"
            raise InputError(f"This build makes {kind}, to which {name} does not apply.")
    order: dict[str, object] = dict(choices)
    if build.challenge:
        forecast = ranking.forecast(build, private_truth)
        order["cutoff"], consequences = str(forecast.cutoff), forecast.consequences(reveal)
        Event.log(user, f"asked to publish{' and reveal' * reveal} “{build.name}”", build.challenge)
    else:
        note = "The challenge becomes public, with its files for download. This cannot be undone."
        consequences = Consequences([note])
    job_queue.enqueue(
        "publish",
        challenge=build.challenge,
        build=build,
        requester=user,
        arguments=order,
        queue=Queue.BUILDING,
    )
    return consequences


@transaction.atomic
def discard(user: User, build: Build) -> None:
    list(build.jobs.select_for_update())  # in the order in which its worker locks
    if Build.objects.select_for_update().get(pk=build.pk).published:
        raise InputError(
            "A published build cannot be deleted. It keeps the releases that its data came from, "
            "which later benchmarks are built from and checked against."
        )
    if build.challenge:
        Event.log(user, f"deleted the unpublished build “{build.name}”", build.challenge)
    build.delete()


def count_term(build: Build, term: str) -> Mapping[str, object]:
    # The scorer's libraries are large, and most web processes never need them.
    from assessment.builder.preview import annotations_per_species
    from assessment.formats.challenge.obo import read_ontology

    if not build.preview:
        raise InputError("The build has no preview yet.")
    results = build.files.filter(is_result=True)
    ontology = (
        build.challenge.files.get(role="ontology", benchmark=None)
        if build.challenge
        else results.get(role="ontology")
    )
    annotations = results.get(role=ANNOTATIONS)
    return annotations_per_species(annotations.path, read_ontology(local_path(ontology.file)), term)


def _check_benchmark(challenge: Challenge, roles: set[str], is_cut: bool) -> None:
    if challenge.is_screen:
        raise InputError("A screen's truth does not come from annotation releases.")
    origin = challenge.origin
    if "t1" not in roles and not (origin and "t0_date" in origin.options):
        raise InputError("Give the t1 release.")
    if not ("t0" in roles or is_cut or challenge.files.filter(role="train_terms").exists()):
        raise InputError("The challenge has no training annotations, so give the t0 release too.")
