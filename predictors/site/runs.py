"""The job that runs a baseline, and submits its output as a team would."""

import tempfile
from pathlib import Path

from django.core.files import File

from assessment.formats.writing import write_table
from assessment.jobs.runner import Claim
from assessment.models import Job
from assessment.usecases.challenges import teams
from assessment.usecases.evaluations import analyses
from assessment.usecases.evaluations.inputs import load_challenge
from assessment.usecases.submissions import intake
from predictors import methods
from predictors.alignment.transfer import identities_to_training
from predictors.core.output import write_output
from predictors.core.task import Progress, Task, require_installed
from predictors.neural import recognising_full_gpu
from predictors.site.mirror import Mirror


@recognising_full_gpu()
def run_baseline(claim: Claim) -> None:
    challenge, name = claim.job.own_challenge, claim.job.arguments["baseline"]
    predictor = methods.find(name)
    require_installed(predictor.missing())
    mirror = Mirror(challenge.slug)

    def report(progress: Progress) -> None:
        claim.report(
            stage=progress.stage,
            progress=progress.done,
            seconds_left=progress.seconds_left,
            **({"details": {"losses": progress.losses}} if progress.losses else {}),
        )
        mirror.push_if_due()

    mirror.pull()
    task = Task(
        load_challenge(challenge).files,
        mirror.folder,
        profile=claim.job.arguments["profile"] or None,
        report=report,
    )
    prediction = predictor.predict(task)
    mirror.push()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.tsv.gz")
        write_output(path, prediction, task.files.ontology)
        claim.report(stage="Storing the predictions", seconds_left=None)
        with path.open("rb") as file:
            submission = intake.store(
                File(file),
                is_from_organisers=True,
                variant=prediction.variant,
                details=prediction.details,
            )
        if "diamond" in prediction.details:
            write_table(path := Path(folder, "identities.tsv"), identities_to_training(task))
            with claim.storing():
                if not challenge.files.filter(role="identities").exists():
                    analyses.add_identities(challenge, path)
    with claim.finishing():
        team = teams.organisers_team(challenge, teams.BASELINES)
        intake.record(submission, team, predictor.LABEL, baseline=True)
        Job.objects.filter(pk=claim.job.pk).update(submission=submission)
