from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from assessment.admin.base import NotAddedByHand, OwnerAdmin, RecordAdmin, RecordInline
from assessment.models import (
    Benchmark,
    BenchmarkProtein,
    Board,
    Challenge,
    DataFile,
    Species,
    Submission,
    Target,
)
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS, named_protocol
from assessment.usecases import jobs, revealing, submitting


class ChallengeForm(forms.ModelForm[Challenge]):
    protocol_settings = forms.JSONField(
        label="Protocol",
        help_text=f"Edit the settings, or put a name in quotes ({', '.join(PROTOCOLS)}). A change "
        "makes a new benchmark, on which every submission is scored. Earlier results are kept.",
    )

    def clean_protocol_settings(self) -> dict[str, Any]:
        given, current = self.cleaned_data["protocol_settings"], self.instance.protocol
        try:
            wanted = (
                current.changed(given) if isinstance(given, dict) else named_protocol(str(given))
            )
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        if wanted.evidence != current.evidence and self.instance.builds.exists():
            raise forms.ValidationError(
                "The evidence codes chose this challenge's data. To change them, build a new one."
            )
        return wanted.to_dict()


class BenchmarkInline(RecordInline):
    model = Benchmark
    fields = ["number", "name", "deadline", "revealed", "created"]
    show_change_link = True


class FileInline(RecordInline):
    model = DataFile
    fields = ["role", "name", "benchmark", "size", "sha256", "is_computed"]


@admin.register(Challenge)
class ChallengeAdmin(OwnerAdmin):
    form = ChallengeForm
    list_display = [
        "title",
        "slug",
        "protocol_name",
        "team_count",
        "accepts_submissions",
        "baselines",
    ]
    fields = [
        *("title", "slug", "description", "deadline", "accepts_submissions", "is_synthetic"),
        *("protocol_settings", "ontology_version", "baselines"),
    ]
    readonly_fields = ["slug", "ontology_version", "baselines"]
    inlines = [BenchmarkInline, FileInline]
    actions = ["rescore"]

    @admin.display(description="protocol")
    def protocol_name(self, challenge: Challenge) -> str:
        return challenge.protocol.label

    @admin.display(description="teams")
    def team_count(self, challenge: Challenge) -> int:
        return challenge.teams.exclude(invitation="").count()

    def baselines(self, challenge: Challenge) -> str:
        url = reverse("admin:predictors_baselinerun_add")
        return format_html('<a href="{}?challenge={}">Run baselines</a>', url, challenge.pk)

    def save_model(self, request: HttpRequest, obj: Challenge, form: Any, change: Any) -> None:
        """The protocol changes only once its benchmark has been made."""
        waiting = {"protocol_settings"} if obj.benchmarks.exists() else set()
        obj.save(update_fields=set(form.changed_data) - waiting)
        if waiting and obj.protocol_settings != form.initial["protocol_settings"]:
            job = jobs.enqueue("benchmark", obj, arguments={"protocol": obj.protocol_settings})
            messages.info(request, f"{job} will make a benchmark with the new protocol.")

    @admin.action(description="Score every submission again", permissions=["change"])
    def rescore(self, request: HttpRequest, challenges: QuerySet[Challenge]) -> None:
        queued = submitting.rescore(
            Submission.objects.filter(method__team__challenge__in=challenges)
        )
        messages.success(request, f"{len(queued)} submissions are queued.")


class BoardInline(RecordInline):
    model = Board
    fields = ["aspect", "knowledge", "species_name", "proteins"]


@admin.register(Benchmark)
class BenchmarkAdmin(NotAddedByHand, admin.ModelAdmin[Benchmark]):
    list_display = ["__str__", "name", "challenge", "deadline", "revealed", "created"]
    list_filter = ["challenge"]
    readonly_fields = ["challenge", "number", "revealed", "protocol_settings", "metrics", "dropped"]
    fields = ["name", "deadline", *readonly_fields]
    inlines = [FileInline, BoardInline]
    actions = ["reveal"]

    @admin.action(description="Reveal scores and truth to everyone", permissions=["change"])
    def reveal(self, request: HttpRequest, chosen: QuerySet[Benchmark]) -> None:
        for benchmark in chosen:
            revealing.reveal(benchmark)
            messages.success(request, f"{benchmark} is revealed.")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description="dropped or remapped")
    def dropped(self, benchmark: Benchmark) -> str:
        return "\n".join(
            f"{report['files'][0]}: {finding['count']:,} {finding['description']}"
            for report in benchmark.reports
            for finding in report["findings"]
        )


@admin.register(BenchmarkProtein)
class BenchmarkProteinAdmin(RecordAdmin):
    list_display = ["target", "target__species", "aspect", "knowledge", "benchmark"]
    list_filter = ["benchmark", "aspect", "knowledge", "target__species"]
    list_select_related = ["target__species", "benchmark__challenge"]
    search_fields = ["target__name"]


@admin.register(Target)
class TargetAdmin(RecordAdmin):
    list_display = ["name", "species", "challenge"]
    list_filter = ["challenge", "species"]
    list_select_related = ["species", "challenge"]
    search_fields = ["name"]
    ordering = ["challenge_id", "name"]


@admin.register(Species)
class SpeciesAdmin(RecordAdmin):
    list_display = ["name", "taxon", "domain", "target_count", "challenge"]
    list_filter = ["challenge", "domain"]
    search_fields = ["name", "taxon"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Species]:
        return Species.objects.annotate(target_count=Count("targets")).order_by("name")

    @admin.display(description="targets", ordering="target_count")
    def target_count(self, species: Any) -> int:
        return int(species.target_count)
