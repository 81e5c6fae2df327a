"""Read a stored upload, and keep its rows and its report."""

import re
import tempfile
from collections.abc import Iterator
from copy import copy
from itertools import count
from pathlib import Path

from django.core.files import File

from assessment.formats.predictions.parsed import write_parsed_parts
from assessment.formats.predictions.reading import method_name
from assessment.jobs import job_queue
from assessment.jobs.runner import Claim
from assessment.models import Method, Submission, SubmissionState
from assessment.scoring.errors import InputError
from assessment.scoring.terms.annotations import Annotations
from assessment.storage import store
from assessment.storage.files import versioned
from assessment.usecases.challenges import teams
from assessment.usecases.evaluations.inputs import load_challenge

_MODEL_SUFFIX = re.compile(r"( \(model [^()]*\))+$", re.IGNORECASE)


def read_upload(claim: Claim, received: Submission) -> None:
    """Each further model of an archive becomes a submission of its own."""
    if not received.file:
        raise InputError("The file could not be read, and has since been deleted. Upload it again.")
    loaded = load_challenge(challenge := claim.job.own_challenge)
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, f"{number}.parquet") for number in count())

        def write(parts: Iterator[Annotations]) -> Path:
            write_parsed_parts(path := next(paths), parts, loaded.files.ontology)
            return path

        with store().temporary_copy(str(received.file)) as upload:
            readings = loaded.reader.read_into(write, upload, received.file_name, received.columns)
        stem = _MODEL_SUFFIX.sub("", typed := received.method.name)
        names = [method_name(report, stem, len(readings)) for _, report in readings]
        own = next((n for n, name in enumerate(names) if name.lower() == typed.lower()), 0)
        submissions = [received if n == own else copy(received) for n in range(len(readings))]
        for place, (submission, (path, report)) in enumerate(
            zip(submissions, readings, strict=True)
        ):
            submission.place_in_upload, submission.report = place, report.to_dict()
            submission.keywords = report.keywords
            with path.open("rb") as file:
                submission.parsed = ""  # a copy would otherwise share the original's field
                submission.parsed.save(versioned("parsed.parquet"), File(file), save=False)
    with claim.storing(stage="Scoring", progress=0.5):
        if len(readings) > 1:
            models = list(zip(names, submissions, strict=True))
            for further in _split_into_methods(received, models, stem):
                job_queue.enqueue("score", challenge=challenge, submission=further)
        received.save(update_fields=["place_in_upload", "report", "keywords", "parsed"])


def _split_into_methods(
    received: Submission, models: list[tuple[str, Submission]], stem: str
) -> list[Submission]:
    """Gives the new submissions.

    `NAME` and `NAME (model 1)` are one method, so what an archive replaces, and which methods are
    final, never depends on when a worker reads it.
    """
    team = received.method.team
    team.lock()
    received.refresh_from_db(fields=["withdrawn"])
    named = Method.objects.get(pk=received.method_id)
    for name, submission in models:
        same = (name, stem) if name == stem + teams.FIRST_MODEL else (name,)
        existing = (team.methods.filter(name__iexact=one).first() for one in same)
        submission.method = next(filter(None, existing), None) or teams.method_called(
            team, name, named.is_baseline
        )
        if submission is received:
            submission.save(update_fields=["method"])
        else:
            submission.pk, submission.state = None, SubmissionState.QUEUED
            submission.withdrawn = received.withdrawn
            submission.save()
        if not submission.method.submissions.exclude(pk=submission.pk).exclude(parsed="").exists():
            # No board shows it yet.
            Method.objects.filter(pk=submission.method_id).update(name=name)
    Method.objects.filter(pk=named.pk, submissions=None).delete()
    return [submission for _, submission in models if submission is not received]
