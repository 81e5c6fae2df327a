from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html

from assessment.admin.base import (
    OwnerAdmin,
    OwnRecordsFilter,
    RecordAdmin,
    RecordInline,
    report_count,
)
from assessment.admin.confirming import asks_first, require_confirmation
from assessment.models import Evaluation, Job, Score, Submission
from assessment.scoring.protocol import ALL
from assessment.usecases.access import signed_in
from assessment.usecases.challenges.consequences import Consequences
from assessment.usecases.submissions import eligibility, intake


class EvaluationInline(RecordInline):
    model = Evaluation
    fields = ["benchmark", "scorer_version", "created"]
    show_change_link = True


class JobInline(RecordInline):
    model = Job
    fields = ["kind", "state", "attempts", "error", "finished"]
    show_change_link = True


@admin.register(Submission)
class SubmissionAdmin(OwnerAdmin):
    to_challenge = "method__team__challenge"
    list_display = [
        "id",
        "method",
        "method__team",
        "method__team__challenge",
        "state",
        "withdrawn",
        "received",
    ]
    list_display_links = ["id", "method"]
    list_filter = [("method__team__challenge", OwnRecordsFilter), "state", "method__is_baseline"]
    list_select_related = ["method__team__challenge"]
    search_fields = ["method__name", "method__team__name", "file_name", "sha256"]
    readonly_fields = [
        *("method", "uploader", "received", "is_from_organisers", "download", "size", "sha256"),
        "columns",
        *("state", "withdrawn", "error", "what_was_read", "variant", "details"),
    ]
    fields = [*readonly_fields]
    inlines = [EvaluationInline, JobInline]
    actions = ["rescore", "withdraw"]

    @admin.display(description="file")
    def download(self, submission: Submission) -> str:
        if not submission.file:
            return f"{submission.file_name} (deleted)"
        url = reverse("submission-file", args=[submission.pk])
        return format_html('<a href="{}">{}</a>', url, submission.file_name)

    def what_was_read(self, submission: Submission) -> str:
        report = submission.report
        return render_to_string("submission/report.html", {"report": report}) if report else ""

    @admin.action(description="Score again", permissions=["view"])
    def rescore(self, request: HttpRequest, submissions: QuerySet[Submission]) -> None:
        count = intake.rescore(signed_in(request), submissions)
        report_count(request, count, "submission", "queued")

    @admin.action(description="Withdraw from the boards, for good", permissions=["view"])
    @asks_first
    def withdraw(self, request: HttpRequest, submissions: QuerySet[Submission]) -> None:
        chosen = list(submissions.filter(withdrawn=None))
        notes = [
            f"{one} of {one.method.team} leaves every board. This cannot be undone."
            for one in chosen
        ]
        require_confirmation(request, Consequences(notes))
        for submission in chosen:
            eligibility.withdraw(signed_in(request), submission)
        report_count(request, len(chosen), "submission", "withdrawn")


class ScoreInline(RecordInline):
    model = Score
    fk_name = "evaluation"
    verbose_name_plural = "scores over all species"
    fields = ["board", "mode", "metric", "value", "low", "high", "tau", "coverage"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Score]:
        return Score.objects.filter(board__species=ALL).select_related("board")


@admin.register(Evaluation)
class EvaluationAdmin(RecordAdmin):
    to_challenge = "benchmark__challenge"
    list_display = ["id", "submission", "benchmark", "scorer_version", "created"]
    list_filter = [("benchmark", OwnRecordsFilter)]
    list_select_related = ["submission__method", "benchmark__challenge"]
    exclude = ["curves"]
    ordering = ["-pk"]
    inlines = [ScoreInline]
