"""Order a build, and order its publication. `building` is the worker's side."""

from datetime import UTC, date, datetime, time
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from assessment.models import Build, BuildFile, Challenge, Queue
from assessment.scoring.errors import InputError
from assessment.usecases import jobs
from assessment.usecases.build_forms import BenchmarkBuildForm, BuildForm, ChallengeBuildForm

ANNOTATIONS = "annotations"  # a result that serves the preview, and is never published


def form_for(challenge: Challenge | None, *data: Any) -> BuildForm:
    return (BenchmarkBuildForm if challenge else ChallengeBuildForm)(*data)


def start(user: User, challenge: Challenge | None, form: BuildForm) -> Build:
    """A benchmark for `challenge` or, without one, a new challenge. The form is valid."""
    data, inputs = form.cleaned_data, form.inputs()
    options: dict[str, Any] = {
        name: data[name].isoformat()
        for name in ("t0_date", "t1_date", "deadline")
        if data.get(name)
    }
    if challenge:
        _check_benchmark(challenge, set(inputs), "t0_date" in options)
        options["protocol"] = challenge.protocol_settings
    elif Challenge.objects.filter(slug=data["slug"]).exists():
        raise InputError(f"There is already a challenge “{data['slug']}”. Choose another slug.")
    else:
        options |= {
            "protocol": data["changes"],
            "slug": data["slug"],
            "description": data["description"],
        }
    files = [BuildFile(role=role) for role in inputs]
    for file, given in zip(files, inputs.values(), strict=True):
        if isinstance(given, str):
            file.import_path = given
        else:
            file.file.save(given.name, given, save=False)
    with transaction.atomic():
        build = Build.objects.create(
            name=data["name" if challenge else "title"],
            is_benchmark=bool(challenge),
            challenge=challenge,
            creator=user,
            options=options,
        )
        build.files.set(files, bulk=False)
        jobs.enqueue("build", challenge, build=build, queue=Queue.BUILDING)
    return build


@transaction.atomic
def request_publication(build: Build, **choices: bool) -> None:
    """`choices` are those of PublishForm."""
    state = Build.objects.select_for_update().get(pk=build.pk).state
    if state != "ready":
        raise InputError(f"Only a build that is ready can be published, and this one is {state}.")
    jobs.enqueue("publish", build.challenge, build=build, arguments=choices, queue=Queue.BUILDING)


def count_term(build: Build, term: str) -> dict[str, Any]:
    # The scorer's libraries are large, and most web processes never need them.
    from assessment.building.preview import annotations_per_species
    from assessment.formats.obo import read_ontology
    from assessment.usecases.loading import challenge_paths

    if not build.preview:
        raise InputError("The build has no preview yet.")
    paths = (challenge_paths(build.challenge) if build.challenge else {}) | build.paths(
        are_results=True
    )
    return annotations_per_species(paths[ANNOTATIONS], read_ontology(paths["ontology"]), term)


def origin_of(challenge: Challenge) -> Build | None:
    return challenge.builds.filter(is_benchmark=False).first()


def ranked_until(build: Build, private_truth: bool = False) -> datetime | None:
    """The last moment at which a benchmark's truth could not be known. None means its reveal."""
    challenge = build.challenge
    assert challenge and build.preview
    t0_day, t1_day = (release["newest"] for release in build.preview["releases"])
    has_own_t0 = "t0_date" in build.options or build.files.filter(role="t0").exists()
    origin = build if has_own_t0 else origin_of(challenge)
    t0_day = (origin and origin.options.get("t0_date")) or t0_day
    deadline = challenge.deadline
    was_public_by_deadline = t1_day and (not deadline or t1_day < deadline.date().isoformat())
    if t0_day and not private_truth and (has_own_t0 or was_public_by_deadline):
        return datetime.combine(date.fromisoformat(t0_day), time(23, 59, 59), UTC)
    reveals = challenge.benchmarks.values_list("revealed", flat=True)
    return min(filter(None, [deadline, *reveals]), default=None)


def _check_benchmark(challenge: Challenge, roles: set[str], is_cut: bool) -> None:
    if challenge.is_screen:
        raise InputError("A screen's truth does not come from annotation releases.")
    origin = origin_of(challenge)
    if "t1" not in roles and not (origin and "t0_date" in origin.options):
        raise InputError("Give the t1 release.")
    if not ("t0" in roles or is_cut or challenge.files.filter(role="train_terms").exists()):
        raise InputError("The challenge has no training annotations, so give the t0 release too.")
