"""The jobs that build a challenge or a benchmark, and that publish it."""

import json
import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path
from time import monotonic
from typing import Any

from django.core.files import File
from django.db.models import QuerySet
from django.utils import timezone

from assessment.builder.build import Builder
from assessment.builder.recipe import Recipe
from assessment.formats.challenge.folder import ChallengeFiles, find_files
from assessment.jobs.runner import Claim
from assessment.models import Benchmark, Build, BuildFile, Challenge, Event, Job, Round
from assessment.models.challenge import is_late
from assessment.releases.records import Record
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import Protocol
from assessment.storage import store
from assessment.storage.files import local_path, versioned
from assessment.usecases.builds import fetches, orders, ranking
from assessment.usecases.challenges import benchmarks, folder_import, reveals, rules
from assessment.usecases.challenges.drafts import Draft, drafted
from assessment.usecases.evaluations.inputs import challenge_paths, stored_paths
from assessment.usecases.series import opening

# The species of a benchmark may come from t1, so they are as secret as its truth.
_BENCHMARK_FILES = ("truth", "knowledge", "known", "terms", "ia", "taxa", "species", "sources")


def run_build(claim: Claim) -> None:
    build, last = _build_of(claim), ("", 0.0)

    def advance(stage: str, done: float) -> None:
        nonlocal last
        if stage != last[0] or monotonic() - last[1] > 1:
            last = (stage, monotonic())
            claim.report(stage=stage, progress=done)

    builder, results = Builder(replace(_recipe(build), sources=_sources(build)), advance), []
    with tempfile.TemporaryDirectory() as name:
        build.preview = builder.write(folder := Path(name))
        _refuse_truth_in_training(build)
        paths = find_files(folder)
        wanted = (
            paths.keys() & _BENCHMARK_FILES if build.is_benchmark else paths.keys() - {"protocol"}
        )
        paths[orders.ANNOTATIONS] = folder / "annotations.parquet"
        builder.annotation_rows.write_parquet(paths[orders.ANNOTATIONS])
        for role in [*wanted, orders.ANNOTATIONS]:
            results.append(result := BuildFile(build=build, role=role, is_result=True))
            with paths[role].open("rb") as file:
                result.file.save(versioned(paths[role].name), File(file), save=False)
    with claim.finishing():
        BuildFile.objects.bulk_create(results)
        build.save(update_fields=["preview"])


def publish_build(claim: Claim) -> None:
    build, order = _build_of(claim), claim.job.arguments
    if build.published:
        raise InputError("The build has since been published by another job.")
    claim.report(stage="Publishing")
    results = build.paths(are_results=True)
    del results[orders.ANNOTATIONS]
    challenge = build.challenge
    protocol = challenge.protocol if challenge else _protocol(build)
    if protocol.evidence != _protocol(build).evidence:
        raise InputError("The protocol's evidence codes have changed since. Build it again.")
    files = ChallengeFiles(_challenge_paths(build) | results, protocol)
    # Proteins that a live board has shown stay out of every later benchmark too.
    was_live = challenge and challenge.benchmarks.filter(public_share__gt=0).exists()
    live = challenge if was_live or not order["reveal"] else None
    with drafted(files, results, live) as draft, claim.finishing():
        if challenge:
            build.benchmark = _publish_benchmark(claim.job, draft)
        else:
            build.challenge = _publish_challenge(claim.job, draft)
        build.published = timezone.now()
        build.save()
        build.files.filter(is_result=True, role__in=results).delete()


def _publish_benchmark(job: Job, draft: Draft) -> Benchmark:
    build, order = job.build, job.arguments
    assert build and build.challenge
    challenge = build.challenge
    drafted_with = (challenge.protocol, challenge.public_share)
    challenge.lock()
    challenge.refresh_from_db()
    cutoff = ranking.cutoff(build, is_private := order["private_truth"])
    has_moved = not is_private and order.get("cutoff", str(cutoff)) != str(cutoff)
    if has_moved or drafted_with != (challenge.protocol, challenge.public_share):
        raise InputError(
            "Nothing was published, since the challenge's rules changed in the meantime. "
            "Check who will be ranked, and publish again."
        )
    benchmark = benchmarks.publish(
        draft, challenge, name=build.name, deadline=cutoff, is_truth_private=is_private
    )
    Event.log(job.requester, f"published {benchmark}", challenge)
    if order["reveal"]:
        reveals.reveal(job.requester, benchmark)
    return benchmark


def _publish_challenge(job: Job, draft: Draft) -> Challenge:
    build = job.build
    assert build
    fields = {name: build.options.get(name) for name in ("slug", "description", "deadline")}
    folder_import.check_new(challenge := Challenge(title=build.name, **fields))
    was_in_time = not is_late(build.created, challenge.deadline)
    if was_in_time and is_late(timezone.now(), challenge.deadline):
        raise InputError(
            "The deadline has passed since the build began. Change it, and build again."
        )
    every_baseline = not job.arguments["only_naive"]
    folder_import.open_challenge(job.requester, draft, challenge, every_baseline=every_baseline)
    rules.set_organisers(job.requester, challenge, [build.creator] if build.creator else [])
    if of_a_series := Round.objects.filter(build=build).first():
        opening.open_round(of_a_series, challenge)
    return challenge


def _recipe(build: Build) -> Recipe:
    paths, (t0_day, t1_day) = build.paths(are_results=False), _days(build)
    if not (challenge := build.challenge):
        return Recipe(paths, _protocol(build), t0_day, t1_day)
    held, origin = _challenge_paths(build), challenge.origin
    earlier = origin.files.filter(is_result=False) if origin else BuildFile.objects.none()
    if latest := challenge.benchmarks.first():
        held |= stored_paths(latest.files.filter(role__in=("ia", "terms")))
    if not (t1 := paths.get("t1") or _path_if_present(earlier, "t0")):
        raise InputError("The challenge's own release is gone, so give the t1 release.")
    if "t0" not in paths:
        paths["t0"] = t1 if t0_day else held["train_terms"]
        t0_day = t0_day or (_days(origin)[0] if origin else None)  # so that the preview says so
    if taxdump := paths.get("taxdump") or _path_if_present(earlier, "taxdump"):
        paths["taxdump"] = taxdump
    kept = ("ontology", "id_map", "taxa", "species", "ia", "terms")
    paths = {role: held[role] for role in kept if role in held} | paths
    paths |= {"t1": t1, "targets": held.get("target_list") or held["targets"]}
    return Recipe(paths, _protocol(build), t0_day, t1_day, with_electronic=False)


def _sources(build: Build) -> dict[str, Record]:
    """A benchmark's own, with those of its challenge that it does not replace."""
    held = build.challenge and build.challenge.files.filter(role="sources", benchmark=None).first()
    found: dict[str, Any] = json.loads(local_path(held.file).read_bytes()) if held else {}
    for file in build.files.filter(is_result=False):
        found[file.role] = file.import_path and fetches.record_of(file.import_path)
    return {role: record for role, record in found.items() if record}


def _path_if_present(inputs: QuerySet[BuildFile], role: str) -> Path | None:
    """An organiser may have cleared it from the import folder."""
    file = inputs.filter(role=role).first()
    return file.path if file and (file.file or store("imports").exists(file.import_path)) else None


def _days(build: Build) -> list[date | None]:
    days = map(build.options.get, ("t0_date", "t1_date"))
    return [date.fromisoformat(day) if day else None for day in days]


def _refuse_truth_in_training(build: Build) -> None:
    origin = build.challenge and build.challenge.origin
    if origin and origin.preview and build.preview:
        trained, t0 = (
            preview["releases"][0]["newest"] for preview in (origin.preview, build.preview)
        )
        if t0 and t0 < trained:
            raise InputError(
                f"This t0 ends on {t0}, but the challenge's training data run to {trained}. "
                "Teams and baselines would have learned part of the truth."
            )


def _challenge_paths(build: Build) -> dict[str, Path]:
    return challenge_paths(build.challenge) if build.challenge else {}


def _protocol(build: Build) -> Protocol:
    return Protocol().changed(build.options["protocol"])


def _build_of(claim: Claim) -> Build:
    assert claim.job.build
    return claim.job.build
