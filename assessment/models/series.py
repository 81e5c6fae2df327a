from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from assessment.models.build import Build
from assessment.models.challenge import Challenge
from assessment.models.validators import IN_MARKDOWN, LONGEST_TEXT
from assessment.storage.files import unique_place


class Series(models.Model):
    """Challenges that the site opens by itself, one on each annotation release."""

    slug = models.SlugField(
        max_length=40, unique=True, help_text="Its rounds are then at NAME-1, NAME-2 and so on."
    )
    title = models.CharField(max_length=180)
    description = models.TextField(blank=True, validators=[LONGEST_TEXT], help_text=IN_MARKDOWN)
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    annotations = models.JSONField(help_text="The names of the sets that are fetched.")
    targets = models.FileField(
        upload_to=unique_place,
        max_length=200,
        blank=True,
        help_text="A FASTA file, or a list of IDs. Without it, each round has all of Swiss-Prot.",
    )
    protocol_settings = models.JSONField("protocol")
    baselines = models.JSONField(default=list)
    pace_days = models.PositiveSmallIntegerField(
        "days between rounds",
        default=45,
        validators=[MaxValueValidator(3650)],
        help_text="At least. A release that comes sooner is passed over.",
    )
    open_days = models.PositiveSmallIntegerField(
        "days for uploads",
        default=14,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text="A round closes after these, or when a newer release comes.",
    )
    benchmarks_per_round = models.PositiveSmallIntegerField(
        default=3,
        validators=[MinValueValidator(1)],
        help_text="A round gets a benchmark from each of so many later releases.",
    )
    reveals_itself = models.BooleanField(
        "reveal without asking",
        default=False,
        help_text="Once every method is scored. Otherwise each benchmark waits for an organiser.",
    )
    is_paused = models.BooleanField("paused", default=False, help_text="It opens no new round.")
    next_look = models.DateTimeField(default=timezone.now, help_text="For a new release.")
    last_release = models.DateField(null=True, help_text="That opened a round, even a deleted one.")
    trouble = models.TextField(blank=True, help_text="Why the last look came to nothing.")

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "series"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("series", args=[self.slug])

    def lock(self) -> None:
        Series.objects.select_for_update(no_key=True).get(pk=self.pk)


class Round(models.Model):
    """One release of a series. It has a challenge once its build is published."""

    series = models.ForeignKey(Series, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    released = models.DateField()
    current_until = models.DateTimeField(
        default=timezone.now, help_text="No newer release was out by then."
    )
    is_outdated = models.BooleanField(default=False, help_text="A newer one has been seen since.")
    build = models.OneToOneField(Build, models.CASCADE, related_name="round")
    challenge = models.OneToOneField(Challenge, models.CASCADE, null=True, related_name="round")
    trouble = models.TextField(blank=True, help_text="Why it is stopped.")
    is_vouched_for = models.BooleanField(default=False, help_text="Though its release looks wrong.")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint("series", "number", name="round_once"),
            models.UniqueConstraint("series", "released", name="one_round_per_release"),
        ]

    def __str__(self) -> str:
        return f"{self.series}, round {self.number}"


class Assessing(models.Model):
    """A round's benchmark from a later release, until it is scored and handed over."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="assessings")
    build = models.OneToOneField(Build, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.build)
