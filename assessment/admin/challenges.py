from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from assessment.admin.base import OwnerAdmin, RecordInline, report_count
from assessment.admin.confirming import ChangesAdmin, require_confirmation
from assessment.models import Benchmark, Challenge, DataFile, Submission
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import rules
from assessment.usecases.challenges.forms import ChallengeForm
from assessment.usecases.desk import participation
from assessment.usecases.submissions import intake


class BenchmarkInline(RecordInline):
    model = Benchmark
    fields = ["number", "name", "cutoff", "revealed", "created"]
    show_change_link = True


class FileInline(RecordInline):
    model = DataFile
    fields = ["role", "name", "benchmark", "size", "sha256"]


@admin.register(Challenge)
class ChallengeAdmin(ChangesAdmin, OwnerAdmin):
    to_challenge = "pk"
    form = ChallengeForm
    list_display = ["title", "slug", "protocol_name", "team_count", "phase", "baselines"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "title",
                    "slug",
                    "description",
                    "agreement",
                    "organised_by",
                    "contact",
                    "organiser_names",
                    "is_synthetic",
                    "shown",
                ]
            },
        ),
        (
            "Times",
            {
                "fields": [
                    "time_zone",
                    "opens",
                    "deadline",
                    "cutoff_in_force",
                    "accepts_submissions",
                ],
                "description": "A time that you type is in the zone chosen here. One that you "
                "leave stays the same moment.",
            },
        ),
        (
            "Fairness",
            {
                "fields": [
                    "public_share",
                    "daily_quota",
                    "total_quota",
                    "storage_gb",
                    "final_methods",
                    "max_team_size",
                    "needs_descriptions",
                ]
            },
        ),
        ("Scoring", {"fields": ["protocol_settings", "ontology_version", "baselines"]}),
    ]
    readonly_fields = ["slug", "ontology_version", "baselines", "cutoff_in_force"]
    inlines = [BenchmarkInline, FileInline]
    actions = ["rescore"]

    @admin.display(description="protocol")
    def protocol_name(self, challenge: Challenge) -> str:
        return challenge.protocol.label

    @admin.display(description="teams")
    def team_count(self, challenge: Challenge) -> int:
        return participation.real_teams(challenge).count()

    def baselines(self, challenge: Challenge) -> str:
        url = reverse("desk-baselines", args=[challenge.slug])
        return format_html('<a href="{}">Run baselines</a>', url)

    @admin.display(description="uploads are ranked until")
    def cutoff_in_force(self, challenge: Challenge) -> str:
        return challenge.local_time(challenge.cutoff) if challenge.cutoff else "the first reveal"

    def save_model(self, request: HttpRequest, obj: Challenge, form: Any, change: Any) -> None:
        require_confirmation(request, form.apply(signed_in(request)))
        if obj.deadline and form.changes.keys() & {"deadline", "time_zone"}:
            messages.info(request, f"The deadline is {obj.local_time(obj.deadline)}.")
        if rules.pending(obj):
            messages.info(
                request, "The new rules apply once their benchmark is made. See the audit trail."
            )

    @admin.action(description="Score every submission again", permissions=["change"])
    def rescore(self, request: HttpRequest, challenges: QuerySet[Challenge]) -> None:
        own = Submission.objects.filter(method__team__challenge__in=challenges)
        report_count(request, intake.rescore(signed_in(request), own), "submission", "queued")
