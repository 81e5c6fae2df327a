from django.db import models
from django.urls import reverse

from assessment.models.benchmark import Benchmark, Board
from assessment.models.challenge import is_late
from assessment.models.submission import Submission
from assessment.scoring.protocol import ALL, METRICS, MODES
from assessment.storage.files import unique_place


class Evaluation(models.Model):
    """One submission on one benchmark, with all that it takes to repeat it.

    Rescoring adds a row, and the latest counts. Each Score points into `curves`. Whatever else a
    reader asks for is worked out from the submission's parsed rows.
    """

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="evaluations")
    protocol_settings = models.JSONField("protocol")
    scorer_version = models.CharField(max_length=40)
    seed = models.BigIntegerField()
    resample_count = models.PositiveIntegerField("resamples")
    checksums = models.JSONField()
    live = models.JSONField(
        default=dict, help_text="Rounded scores on the public share, by aspect."
    )
    curves = models.FileField(upload_to=unique_place, max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.pk])

    @property
    def is_post_hoc(self) -> bool:
        submission, cutoff = self.submission, self.benchmark.cutoff
        received = submission.excused_to or submission.received
        return not submission.is_from_organisers and is_late(received, cutoff)

    @property
    def scores_over_all_species(self) -> models.QuerySet["Score"]:
        return self.scores.filter(board__species=ALL).select_related("board").order_by("pk")


class Score(models.Model):
    """One figure of one leaderboard. It has no value where the metric is undefined."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="scores")
    board = models.ForeignKey(Board, models.CASCADE, related_name="scores", db_index=False)
    mode = models.CharField(max_length=7, choices=[(mode, mode) for mode in MODES])
    metric = models.CharField(max_length=20, choices={n: m.label for n, m in METRICS.items()})
    coverage = models.FloatField()
    value = models.FloatField(null=True)
    tau = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    curve_row = models.PositiveIntegerField(null=True)
    is_resampled = models.BooleanField(db_default=False)
    # The verdict holds for as long as that evaluation leads the leaderboard.
    compared_with = models.ForeignKey(Evaluation, models.SET_NULL, null=True, related_name="+")
    is_tied = models.BooleanField(null=True)

    class Meta:
        constraints = [
            # In this order a new evaluation changes one page of the index per board, not sixteen.
            models.UniqueConstraint(
                fields=["board", "evaluation", "mode", "metric"], name="score_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["board", "mode", "metric"],
                condition=models.Q(is_resampled=True),
                name="resampled_scores",
            )
        ]

    def __str__(self) -> str:
        return f"{self.metric} {self.value}"


class Resamples(models.Model):
    """A score's value in each resample. Only the newest are kept: any can be worked out again."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="+")
    # It goes with its evaluation. A cascade from here would make Django load every Score to delete.
    score = models.OneToOneField(Score, models.DO_NOTHING, db_constraint=False, related_name="+")
    values = models.BinaryField()

    def __str__(self) -> str:
        return f"Resamples of score {self.score_id}"


class Analysis(models.Model):
    """Where an evaluation does well and badly, on a board of all species."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="analyses")
    board = models.ForeignKey(Board, models.CASCADE, related_name="+")
    bins = models.JSONField()
    extremes = models.JSONField()
    # One that lacks these two is made again when a reader wants it.
    calibration = models.JSONField(null=True)
    terms = models.JSONField(null=True, help_text="By ID, the AUROC and the average precision.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.evaluation} on {self.board}"
