from datetime import datetime
from urllib.parse import urlencode

from django.db import models
from django.utils import timezone

from assessment.models.challenge import PLAUSIBLE_TIME, Challenge, Target
from assessment.scoring.protocol import ALL, DOMAINS, KNOWLEDGE, Protocol
from assessment.scoring.terms.aspects import aspect_label

LICENCES = ("CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC0-1.0")  # as SPDX names them


class Benchmark(models.Model):
    """Truth, groups, weights and protocol, all frozen. The highest number is shown by default."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="benchmarks")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=60, blank=True)
    protocol_settings = models.JSONField("protocol")
    metrics = models.JSONField(help_text="Those that its data allow.")
    deadline = models.DateTimeField(
        "cut-off",
        null=True,
        blank=True,
        validators=PLAUSIBLE_TIME,
        help_text="Uploads received later are shown as post hoc, without a rank.",
    )
    revealed = models.DateTimeField(
        null=True,
        blank=True,
        validators=PLAUSIBLE_TIME,
        help_text="Until then, only organisers see it.",
    )
    is_truth_private = models.BooleanField(
        "private truth",
        default=False,
        help_text="Teams cannot know the truth, so the cut-off follows the challenge's deadline, "
        "up to the first reveal.",
    )
    is_superseded = models.BooleanField(
        "superseded", default=False, help_text="The rules changed while it was hidden."
    )
    public_share = models.FloatField(
        default=0, help_text="Scored live, and left out of its boards."
    )
    licence = models.CharField(
        "licence of its archive",
        max_length=20,
        blank=True,
        db_default="",
        choices={name: name for name in LICENCES},
        help_text="Once it is revealed, anyone can then download a frozen archive of it.",
    )
    reports = models.JSONField(default=list, help_text="What was dropped from its files.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["challenge_id", "-number"]
        constraints = [models.UniqueConstraint("challenge", "number", name="benchmark_once")]

    def __str__(self) -> str:
        return f"{self.challenge.slug} benchmark {self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.challenge.get_absolute_url()}?benchmark={self.number}"

    @property
    def protocol(self) -> Protocol:
        return Protocol().changed(self.protocol_settings)

    @property
    def label(self) -> str:
        return f"{self.number}. {self.name}" if self.name else f"Benchmark {self.number}"

    @property
    def is_revealed(self) -> bool:
        return self.revealed is not None and self.revealed <= timezone.now()

    @property
    def cutoff(self) -> datetime | None:
        """Uploads received by then can be ranked. It is never later than the reveal."""
        return min(filter(None, [self.deadline, self.revealed]), default=None)


class Profile(models.Model):
    """How deep and informative a benchmark's truth is. Its first analysis works that out."""

    benchmark = models.OneToOneField(Benchmark, models.CASCADE, related_name="+")
    sets = models.JSONField()

    def __str__(self) -> str:
        return f"The profile of {self.benchmark}"


class BenchmarkProtein(models.Model):
    """A target that a benchmark scores in one aspect."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="proteins")
    target = models.ForeignKey(Target, models.RESTRICT, related_name="+")
    aspect = models.TextField()
    knowledge = models.CharField(max_length=3, choices=KNOWLEDGE | {ALL: "No groups"})

    def __str__(self) -> str:
        return f"{self.target} in {aspect_label(self.aspect)}"


class Board(models.Model):
    """The proteins of one leaderboard. `species` is a taxon ID, a domain or `all`."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="boards")
    aspect = models.TextField()
    knowledge = models.CharField(max_length=8)
    species = models.CharField(max_length=12)
    species_name = models.TextField()
    proteins = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                "benchmark", "aspect", "knowledge", "species", name="board_once"
            )
        ]

    def __str__(self) -> str:
        group = [] if self.knowledge == ALL else [self.knowledge_name]
        return " · ".join([self.aspect_label, *group, self.species_name])

    @property
    def aspect_label(self) -> str:
        return aspect_label(self.aspect)

    @property
    def knowledge_name(self) -> str:
        return (KNOWLEDGE | {ALL: "All proteins"}).get(self.knowledge, self.knowledge)

    @property
    def species_order(self) -> tuple[bool, bool, str]:
        """All species, then the domains, then each species by name."""
        return self.species != ALL, self.species not in DOMAINS, self.species_name

    @property
    def key(self) -> dict[str, str]:
        """What names it within its benchmark, in links and in queries."""
        return {"aspect": self.aspect, "knowledge": self.knowledge, "species": self.species}

    @property
    def query(self) -> str:
        return urlencode(self.key)
