from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from assessment.admin.base import OwnRecordsFilter, RecordAdmin, RecordInline, report_count
from assessment.admin.challenges import FileInline
from assessment.admin.confirming import (
    ChangesAdmin,
    asks_first,
    require_confirmation,
)
from assessment.models import Benchmark, BenchmarkProtein, Board, Species, Target
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import reveals
from assessment.usecases.challenges.consequences import Consequences
from assessment.usecases.challenges.forms import BenchmarkForm


class BoardInline(RecordInline):
    model = Board
    fields = ["aspect", "knowledge", "species_name", "proteins"]


@admin.register(Benchmark)
class BenchmarkAdmin(ChangesAdmin):
    form = BenchmarkForm
    list_display = ["__str__", "name", "challenge", "cutoff", "revealed", "is_superseded"]
    list_filter = [("challenge", OwnRecordsFilter)]
    readonly_fields = [
        "missing",
        "challenge",
        "number",
        "public_share",
        "protocol_settings",
        "metrics",
        "dropped",
    ]
    fields = [*BenchmarkForm.EDITABLE, *readonly_fields, "shown"]
    inlines = [FileInline, BoardInline]
    actions = ["reveal"]

    @admin.action(description="Reveal scores and truth to everyone", permissions=["change"])
    @asks_first
    def reveal(self, request: HttpRequest, chosen: QuerySet[Benchmark]) -> None:
        consequences = Consequences()
        for benchmark in chosen:
            consequences.add(reveals.reveal(signed_in(request), benchmark))
        require_confirmation(request, consequences)
        report_count(request, len(chosen), "benchmark", "revealed")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        editable = BenchmarkForm.fields_for(obj, request.POST)
        return [*self.readonly_fields, *(n for n in BenchmarkForm.EDITABLE if n not in editable)]

    def save_model(self, request: HttpRequest, obj: Benchmark, form: Any, change: Any) -> None:
        require_confirmation(request, form.apply(signed_in(request)))

    @admin.display(description="gaps")
    def missing(self, benchmark: Benchmark) -> str:
        return "\n".join(reveals.gaps(benchmark)) or "Nobody is missing from its boards."

    @admin.display(description="dropped or remapped")
    def dropped(self, benchmark: Benchmark) -> str:
        return "\n".join(
            f"{report['files'][0]}: {finding['count']:,} {finding['description']}"
            for report in benchmark.reports
            for finding in report["findings"]
        )


@admin.register(BenchmarkProtein)
class BenchmarkProteinAdmin(RecordAdmin):
    to_challenge = "benchmark__challenge"
    list_display = ["target", "target__species", "aspect", "knowledge", "benchmark"]
    list_filter = [
        ("benchmark", OwnRecordsFilter),
        "aspect",
        "knowledge",
        ("target__species", OwnRecordsFilter),
    ]
    list_select_related = ["target__species", "benchmark__challenge"]
    search_fields = ["target__name"]


@admin.register(Target)
class TargetAdmin(RecordAdmin):
    list_display = ["name", "species", "challenge"]
    list_filter = [("challenge", OwnRecordsFilter), ("species", OwnRecordsFilter)]
    list_select_related = ["species", "challenge"]
    search_fields = ["name"]
    ordering = ["challenge_id", "name"]


@admin.register(Species)
class SpeciesAdmin(RecordAdmin):
    list_display = ["name", "taxon", "domain", "target_count", "challenge"]
    list_filter = [("challenge", OwnRecordsFilter), "domain"]
    search_fields = ["name", "taxon"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Species]:
        own: QuerySet[Species] = super().get_queryset(request)
        return own.annotate(target_count=Count("targets")).order_by("name")

    @admin.display(description="targets", ordering="target_count")
    def target_count(self, species: Any) -> int:
        return int(species.target_count)
