import secrets
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone

from assessment.models.validators import IN_MARKDOWN, LONGEST_TEXT, mail_or_web_address
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import DOMAINS, Protocol

if TYPE_CHECKING:
    from assessment.models.build import Build

challenge_opened = Signal()  # sent with `challenge`, `user` and `every_baseline`

LIVE_DAILY_QUOTA = 5  # without one, some fifteen small uploads find a public protein's term


class Phase(models.TextChoices):
    UPCOMING = "upcoming"
    OPEN = "open"
    CLOSED = "closed"
    REVEALED = "revealed"


PLAUSIBLE_TIME = [  # beyond these, a time may have no local form
    MinValueValidator(datetime(1990, 1, 1, tzinfo=UTC)),
    MaxValueValidator(datetime(2200, 1, 1, tzinfo=UTC)),
]


@cache
def time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in ("UTC", *sorted(available_timezones() - {"UTC", "localtime"}))]


def is_late(moment: datetime, cutoff: datetime | None) -> bool:
    return cutoff is not None and moment > cutoff


def new_salt() -> str:
    return secrets.token_hex(16)


class Challenge(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True, validators=[LONGEST_TEXT], help_text=IN_MARKDOWN)
    agreement = models.TextField(
        blank=True,
        validators=[LONGEST_TEXT],
        help_text="In Markdown. Whoever forms or joins a team must accept it. Each change is a new "
        "version.",
    )
    organised_by = models.CharField(
        max_length=300,
        blank=True,
        help_text="Shown to everyone. By default, the organisers' names.",
    )
    contact = models.CharField(
        max_length=200,
        blank=True,
        validators=[mail_or_web_address],
        help_text="A mail address or a web address, shown to everyone.",
    )
    organisers = models.ManyToManyField(settings.AUTH_USER_MODEL, "organised", blank=True)
    protocol_settings = models.JSONField("protocol")

    time_zone = models.CharField(
        max_length=40, default="UTC", choices=time_zones, help_text="Its times are shown in it."
    )
    opens = models.DateTimeField(
        null=True,
        blank=True,
        validators=PLAUSIBLE_TIME,
        help_text="Until then, it has neither downloads nor uploads.",
    )
    deadline = models.DateTimeField(
        null=True,
        blank=True,
        validators=PLAUSIBLE_TIME,
        help_text="An upload must be complete by then.",
    )
    accepts_submissions = models.BooleanField(
        default=True, help_text="While it is open and, as post hoc entries, once it is revealed."
    )
    public_share = models.FloatField(
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(0.5)],
        help_text="Before a reveal, a live board is scored on this share of the proteins, which "
        "the final ranking then leaves out. With 0, scores are blind.",
    )
    salt = models.CharField(max_length=32, default=new_salt, editable=False)  # draws that share
    daily_quota = models.PositiveIntegerField(
        null=True, blank=True, help_text="Uploads per team in any 24 hours. Failed ones are free."
    )
    total_quota = models.PositiveIntegerField(null=True, blank=True, help_text="Uploads per team.")
    storage_gb = models.FloatField(
        "storage per team, in GB",
        null=True,
        blank=True,
        default=100,
        validators=[MinValueValidator(0), MaxValueValidator(1e6)],
        help_text="For its uploads as they were sent, withdrawn and unfinished ones too.",
    )
    final_methods = models.PositiveSmallIntegerField(
        default=3, validators=[MinValueValidator(1)], help_text="Ranked per team."
    )

    max_team_size = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="People per team."
    )
    needs_descriptions = models.BooleanField(
        "final methods need a description",
        default=False,
        help_text="One without keeps its final place, and is ranked once it is described.",
    )
    reminded_of = models.DateTimeField(null=True, editable=False)  # the deadline at the time
    reveals_mailed_until = models.DateTimeField(default=timezone.now, editable=False)

    is_synthetic = models.BooleanField(
        "synthetic", default=False, help_text="Generated data. Every page says so."
    )
    is_screen = models.BooleanField("screen", default=False, editable=False)
    ontology_version = models.TextField(blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["is_synthetic", "-created"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("leaderboard", args=[self.slug])

    @classmethod
    def require_free(cls, slug: str) -> None:
        if cls.objects.filter(slug=slug).exists():
            raise InputError(f"There is already a challenge “{slug}”. Choose another slug.")

    @property
    def protocol(self) -> Protocol:
        return Protocol().changed(self.protocol_settings)

    @property
    def origin(self) -> "Build | None":
        """The build that made it, unless it was imported."""
        return self.builds.filter(is_benchmark=False).first()

    @property
    def phase(self) -> Phase:
        return self.phase_at(timezone.now())

    def phase_at(self, moment: datetime) -> Phase:
        if any(one.revealed and one.revealed <= moment for one in self.benchmarks.all()):
            return Phase.REVEALED
        if is_late(moment, self.deadline):
            return Phase.CLOSED
        return Phase.UPCOMING if self.opens and moment < self.opens else Phase.OPEN

    @property
    def cutoff(self) -> datetime | None:
        """That of the newest benchmark, revealed or not. Until there is one, the deadline."""
        newest = self.benchmarks.first()
        return newest.cutoff if newest else self.deadline

    @property
    def is_settled(self) -> bool:
        """Whether it is too late for teams to change which of their methods are ranked."""
        cutoffs = (one.cutoff for one in self.benchmarks.filter(is_superseded=False))
        return any(is_late(timezone.now(), end) for end in (self.deadline, *cutoffs))

    @property
    def agreement_version(self) -> int | None:
        return self.agreements.latest("version").version if self.agreement else None

    @property
    def organisers_in_public(self) -> str:
        people = self.organisers.filter(is_active=True).order_by("pk")
        return self.organised_by or ", ".join(p.get_full_name() or p.username for p in people)

    def local_time(self, moment: datetime) -> str:
        local = moment.astimezone(ZoneInfo(self.time_zone))
        offset = f" (UTC{local.isoformat()[-6:]})" if self.time_zone != "UTC" else ""
        return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {self.time_zone}{offset}"

    def lock(self) -> None:
        """Changes of rules, new benchmarks and new scores take turns, so none misses another."""
        Challenge.objects.select_for_update(no_key=True).get(pk=self.pk)


class Species(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="species")
    taxon = models.PositiveIntegerField("NCBI taxon")
    name = models.TextField()
    domain = models.CharField(max_length=10, choices=DOMAINS, blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "species"
        constraints = [models.UniqueConstraint("challenge", "taxon", name="species_once")]

    def __str__(self) -> str:
        return self.name


class Target(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="targets")
    name = models.TextField()
    species = models.ForeignKey(Species, models.RESTRICT, null=True, related_name="targets")

    class Meta:
        constraints = [models.UniqueConstraint("challenge", "name", name="target_once")]

    def __str__(self) -> str:
        return self.name
