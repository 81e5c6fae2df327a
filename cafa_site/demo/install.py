import logging
import tempfile
from pathlib import Path

from django.core.files import File
from django.db import transaction

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.models import Challenge
from assessment.usecases.challenges import reveals, teams
from assessment.usecases.challenges.folder_import import import_challenge
from assessment.usecases.submissions import intake
from cafa_site.demo.generate import World
from predictors.site.queueing import offers, queue_baselines

logger = logging.getLogger(__name__)

SLUG = "demo"
DESCRIPTION = (
    "A practice challenge. Its ontology, proteins and teams are generated, and the teams' "
    "predictions are the truth with noise added. The baselines really run."
)
METHODS = [  # team, method, skill, coverage
    ("Synthetic team A", "Low noise", 0.52, 1),
    ("Synthetic team B", "Low noise, too", 0.5, 0.98),
    ("Synthetic team A", "Medium noise", 0.35, 1),
    ("Synthetic team C", "Choosy", 0.65, 0.5),
    ("Synthetic team D", "High noise", 0.1, 0.95),
]


@transaction.atomic
def install_demo() -> Challenge:
    if existing := Challenge.objects.filter(slug=SLUG).first():
        return existing
    world = World()
    with tempfile.TemporaryDirectory() as name:
        world.write(folder := Path(name))
        challenge = import_challenge(
            ChallengeFiles.in_folder(folder), SLUG, "Demo challenge", is_blind=True
        )
        for team, method, skill, coverage in METHODS:
            world.write_guesses(path := folder / "predictions.tsv", skill, coverage)
            with path.open("rb") as file:
                submission = intake.store(File(file))
            intake.record(submission, teams.organisers_team(challenge, team), method)
    challenge.is_synthetic, challenge.description = True, DESCRIPTION
    challenge.save()
    reveals.reveal(None, challenge.benchmarks.get())

    for offer in offers(challenge):
        name, predictor = offer.name, offer.predictor
        if offer.lacking or predictor.DOWNLOADS:  # the demo works without a network
            continue
        if advice := predictor.missing():
            logger.warning("The demo goes without %s. %s", predictor.LABEL, advice)
        else:
            queue_baselines(None, challenge, [name], profile="tiny")
    return challenge
