"""The jobs that build a challenge or a benchmark, and that publish it."""

import tempfile
from datetime import date
from pathlib import Path
from time import monotonic

from django.core.files import File
from django.utils import timezone

from assessment.building.builder import Builder
from assessment.building.recipe import Recipe
from assessment.formats.folder import ChallengeFiles, find_files
from assessment.models import Build, BuildFile, Challenge
from assessment.scoring.protocol import Protocol
from assessment.usecases import benchmarks, builds, importing, revealing
from assessment.usecases.drafts import drafted
from assessment.usecases.loading import challenge_paths
from assessment.usecases.running import Claim

# The species of a benchmark may come from t1, so they are as secret as its truth.
_OF_A_BENCHMARK = ("truth", "knowledge", "known", "terms", "taxa", "species")


def run_build(claim: Claim) -> None:
    build, last = _build_of(claim), ("", 0.0)

    def advance(stage: str, done: float) -> None:
        nonlocal last
        if stage != last[0] or monotonic() - last[1] > 1:
            last = (stage, monotonic())
            claim.report(stage=stage, progress=done)

    builder, results = Builder(_recipe(build), advance), []
    with tempfile.TemporaryDirectory() as name:
        build.preview = builder.write(folder := Path(name))
        paths = find_files(folder)
        wanted = (
            paths.keys() & _OF_A_BENCHMARK if build.is_benchmark else paths.keys() - {"protocol"}
        )
        paths[builds.ANNOTATIONS] = folder / "annotations.parquet"
        builder.annotation_rows.write_parquet(paths[builds.ANNOTATIONS])
        for role in [*wanted, builds.ANNOTATIONS]:
            results.append(result := BuildFile(build=build, role=role, is_result=True))
            with paths[role].open("rb") as file:
                result.file.save(paths[role].name, File(file), save=False)
    with claim.finishing():
        BuildFile.objects.bulk_create(results)
        build.save(update_fields=["preview"])


def publish_build(claim: Claim) -> None:
    build, choices = _build_of(claim), claim.job.arguments
    claim.report(stage="Publishing")
    results = build.paths(are_results=True)
    del results[builds.ANNOTATIONS]
    files = ChallengeFiles(_challenge_paths(build) | results, _protocol(build))
    with drafted(files, results) as draft, claim.finishing():
        if build.challenge:
            deadline = builds.ranked_until(build, choices["private_truth"])
            build.benchmark = benchmarks.publish(
                draft, build.challenge, name=build.name, deadline=deadline
            )
            if choices["reveal"]:
                revealing.reveal(build.benchmark)
        else:
            fields = {name: build.options.get(name) for name in ("slug", "description", "deadline")}
            challenge = Challenge(title=build.name, **fields)
            importing.check_new(challenge)
            importing.open_challenge(draft, challenge, every_baseline=not choices["only_naive"])
            build.challenge = challenge
        build.published = timezone.now()
        build.save()
        build.files.filter(is_result=True, role__in=results).delete()


def _recipe(build: Build) -> Recipe:
    paths = build.paths(are_results=False)
    days = [
        day and date.fromisoformat(day) for day in map(build.options.get, ("t0_date", "t1_date"))
    ]
    if build.challenge:
        held, origin = _challenge_paths(build), builds.origin_of(build.challenge)
        earlier = origin.paths(are_results=False) if origin else {}
        if "t1" not in paths:
            paths["t1"] = earlier["t0"]
        if "t0" not in paths:
            paths["t0"] = paths["t1"] if days[0] else held["train_terms"]
            if origin and not days[0] and "t0_date" in origin.options:
                days[0] = date.fromisoformat(
                    origin.options["t0_date"]
                )  # so that the preview says so
        if "taxdump" in earlier and earlier["taxdump"].exists():
            paths.setdefault("taxdump", earlier["taxdump"])
        kept = ("ontology", "id_map", "taxa", "species", "ia", "terms")
        paths = {role: held[role] for role in kept if role in held} | paths
        paths["targets"] = next(held[r] for r in ("target_list", "targets", "taxa") if r in held)
    return Recipe(paths, _protocol(build), *days)


def _challenge_paths(build: Build) -> dict[str, Path]:
    return challenge_paths(build.challenge) if build.challenge else {}


def _protocol(build: Build) -> Protocol:
    return Protocol().changed(build.options["protocol"])


def _build_of(claim: Claim) -> Build:
    assert claim.job.build
    return claim.job.build
