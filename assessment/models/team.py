from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.models.functions import Lower

from assessment.models.challenge import PLAUSIBLE_TIME, Challenge
from assessment.models.validators import WEB_ADDRESS

NAME_LENGTH, AFFILIATIONS_LENGTH = 60, 500
# The list from which CAFA's entrants describe their methods.
KEYWORDS = (
    *("clinical data", "comparative model", "de novo prediction", "gene expression"),
    *("genetic data", "genetic interactions", "genome environment", "genomic context"),
    *("hidden Markov model", "homolog", "literature", "machine learning", "mass spectrometry"),
    *("natural language processing", "operon", "ortholog", "paralog", "phylogeny"),
    *("physicochemical properties", "predicted properties", "predicted protein structure"),
    *("profile-profile alignment", "protein interactions", "protein structure"),
    *("sequence alignment", "sequence properties", "sequence-profile alignment"),
    *("structure alignment", "synteny", "other functional information"),
)


def public_team_name(pk: int, name: str, is_anonymous: bool) -> str:
    return f"Anonymous {pk}" if is_anonymous else name


def public_method_name(pk: int, name: str, is_anonymous: bool) -> str:
    return f"Method {pk}" if is_anonymous else name


class Team(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=NAME_LENGTH)
    invitation = models.CharField(
        max_length=40,
        blank=True,
        db_index=True,
        editable=False,
        help_text="Whoever has it may join. The organisers' own teams have none.",
    )
    is_anonymous = models.BooleanField("anonymous", default=False, editable=False)
    disqualification = models.TextField(
        blank=True, help_text="A reason here takes the team off the boards. The team sees it."
    )
    shares_predictions = models.BooleanField(
        default=False, editable=False, help_text="In the bundles of revealed benchmarks."
    )
    affiliations = models.CharField(max_length=AFFILIATIONS_LENGTH, blank=True, editable=False)
    reopened_until = models.DateTimeField(null=True, editable=False, validators=PLAUSIBLE_TIME)
    reopened_because = models.CharField(max_length=300, blank=True, editable=False)
    first = models.BigIntegerField(
        null=True, editable=False, help_text="In a series, its number in its first round."
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("challenge", Lower("name"), name="team_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def public_name(self) -> str:
        return public_team_name(self.pk, self.name, self.is_anonymous)

    def lock(self) -> None:
        Team.objects.select_for_update(no_key=True).get(pk=self.pk)


class Membership(models.Model):
    """Once its holder is out of a team that had submitted, it has a former team and no team."""

    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="memberships")
    former_team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    was_removed = models.BooleanField("removed by the captain", default=False)
    is_captain = models.BooleanField("captain", default=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    # Repeats the team's, so that the database can hold a person to one team per challenge.
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="+", editable=False)
    joined = models.DateTimeField(auto_now_add=True)
    accepted_version = models.PositiveIntegerField(null=True, help_text="Of the agreement.")
    accepted = models.DateTimeField(null=True)
    wants_mail = models.BooleanField(default=True, help_text="Announcements and reminders.")

    class Meta:
        ordering = ["joined"]
        constraints = [models.UniqueConstraint("user", "challenge", name="one_team_per_challenge")]

    def __str__(self) -> str:
        return str(self.user)


class Method(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="methods")
    name = models.CharField(max_length=120)  # room for " (model 1)" after a name
    is_baseline = models.BooleanField("baseline", default=False, editable=False)
    is_final = models.BooleanField("chosen as final", default=False, editable=False)
    description = models.TextField(
        blank=True, validators=[MaxLengthValidator(5000)], help_text="In Markdown."
    )
    keywords = models.JSONField(default=list, blank=True)
    code_url = models.CharField("code", max_length=300, blank=True, validators=[WEB_ADDRESS])
    paper = models.CharField(max_length=500, blank=True, help_text="A DOI, a link or a citation.")

    class Meta:
        constraints = [models.UniqueConstraint("team", Lower("name"), name="method_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def public_name(self) -> str:
        return public_method_name(self.pk, self.name, self.team.is_anonymous)
