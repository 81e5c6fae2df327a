from django.db import models
from django.dispatch import Signal
from django.urls import reverse

from assessment.scoring.protocol import DOMAINS, Protocol

challenge_imported = Signal()  # sent with `challenge`, inside the import's transaction


class Challenge(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    protocol_settings = models.JSONField("protocol")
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
