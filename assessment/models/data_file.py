from pathlib import PurePosixPath

from django.db import models
from django.utils import timezone

from assessment.models.benchmark import Benchmark
from assessment.models.challenge import Challenge
from assessment.storage.files import unique_place

# In a folder that has truth, these belong to its benchmark, and the others to the challenge.
BENCHMARK_ROLES = ("truth", "knowledge", "known", "terms", "screen", "public", "sources")

# An allow-list. A role that is not here is never served.
DOWNLOADS = {
    "targets": "Target sequences",
    "target_list": "Targets",
    "id_map": "Accessions of the targets",
    "taxa": "Species of the targets",
    "species": "Names of species",
    "ids": "Genes of the targets",
    "ontology": "Ontology",
    "screen_term": "The term that was screened",
    "train_sequences": "Training sequences",
    "train_terms": "Training annotations",
    "electronic": "Electronic annotations",
    "network": "Interactions between proteins",
    "aliases": "Accessions of the network's proteins",
    "known": "Terms that the targets already have",
    "ia": "Information accretion",
    "terms": "Terms of interest",
    "sources": "Where the releases came from",
    "example": "An example prediction file",
}


class DataFile(models.Model):
    """One file of a challenge folder."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="files")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="files")
    role = models.CharField(max_length=20)
    file = models.FileField(upload_to=unique_place, max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField("SHA-256", max_length=64)
    is_computed = models.BooleanField("computed", default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return PurePosixPath(str(self.file)).name

    @property
    def description(self) -> str:
        return DOWNLOADS.get(self.role, self.role)

    @classmethod
    def of(cls, benchmark: Benchmark) -> dict[str, "DataFile"]:
        """By role, all that a benchmark is scored with: its own files and its challenge's."""
        applies = models.Q(benchmark=benchmark) | models.Q(benchmark=None)
        files = cls.objects.filter(applies, challenge=benchmark.challenge_id)
        return {f.role: f for f in sorted(files, key=lambda f: (f.role, bool(f.benchmark_id)))}

    @classmethod
    def downloads(cls, challenge: Challenge) -> dict[str, "DataFile"]:
        """Of a benchmark's files, only the weights and terms, and only once it is revealed."""
        revealed = challenge.benchmarks.filter(revealed__lte=timezone.now()).first()
        shown = revealed.files.filter(role__in=("ia", "terms")) if revealed else ()
        files = {data.role: data for data in (*challenge.files.filter(benchmark=None), *shown)}
        return {role: files[role] for role in DOWNLOADS if role in files}
