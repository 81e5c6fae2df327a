from datetime import datetime

from django.db import models
from django.dispatch import Signal
from django.urls import reverse

from assessment.scoring.protocol import DOMAINS, Protocol

challenge_opened = Signal()  # sent with `challenge` and `every_baseline`, inside its transaction


class Challenge(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    protocol_settings = models.JSONField("protocol")
    deadline = models.DateTimeField(
        null=True, blank=True, help_text="Benchmarks yet to be built rank no later upload."
    )
    accepts_submissions = models.BooleanField(default=True)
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

    @property
    def protocol(self) -> Protocol:
        return Protocol().changed(self.protocol_settings)

    @property
    def ranked_until(self) -> datetime | None:
        latest = self.benchmarks.first()
        return latest.deadline if latest else self.deadline

    def lock(self) -> None:
        """Orders a new benchmark with a new submission, so that neither misses the other."""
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
