"""A challenge's rules and texts, and a benchmark's check before its reveal."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from assessment.models import Benchmark, Challenge
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import reveals, rules
from assessment.usecases.challenges.forms import BenchmarkForm, ChallengeForm, zone_of_times
from assessment.usecases.desk import attention
from assessment.usecases.leaderboards.ranking import ranked_entries
from assessment.usecases.leaderboards.selection import ranked_by_protocol
from assessment.views.desk.base import carry_out, day_and_time, organisers_only, pressed

ROWS_PREVIEWED = 10
SECTIONS = {
    "Texts": ("title", "description", "agreement", "organised_by", "contact"),
    "Times": ("time_zone", "opens", "deadline", "accepts_submissions"),
    "Teams": ("max_team_size", "final_methods", "needs_descriptions"),
    "Quotas": ("daily_quota", "total_quota", "storage_gb"),
    "Scoring": ("public_share", "protocol_settings"),
    "Who manages it": ("organiser_names",),
}


@organisers_only
def settings(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    with timezone.override(zone := zone_of_times(request.POST, challenge)):
        form = _form(ChallengeForm, [*rules.FIELDS, "protocol_settings"], request, challenge)
        if form.is_valid() and (response := _save(request, form)):
            return response
        context = {
            "challenge": Challenge.objects.get(pk=challenge.pk),  # without what was typed
            "form": form,
            "sections": {title: [form[name] for name in SECTIONS[title]] for title in SECTIONS},
            "zone": zone,
        }
        return render(request, "desk/settings.html", context)


@organisers_only
def benchmark(request: HttpRequest, challenge: Challenge, number: int) -> HttpResponse:
    own = get_object_or_404(challenge.benchmarks, number=number)
    if pressed(request, "reveal"):
        done = "The benchmark is revealed."
        response = carry_out(request, lambda: reveals.reveal(signed_in(request), own), done)
        return response or redirect(request.path)
    with timezone.override(zone := zone_of_times(request.POST, own)):
        form = _form(BenchmarkForm, BenchmarkForm.fields_for(own, request.POST), request, own)
        if form.is_valid() and (response := _save(request, form)):
            return response
        own = Benchmark.objects.get(pk=own.pk)
        boards = [(one, ranked_entries(one)) for one in ranked_by_protocol(own)]
        context = {
            "challenge": challenge,
            "benchmark": own,
            "checklist": attention.checklist(own),
            "boards": [(one, entries[:ROWS_PREVIEWED], len(entries)) for one, entries in boards],
            "form": form,
            "zone": zone,
        }
        return render(request, "desk/benchmark.html", context)


def _form(kind: Any, names: Sequence[str], request: HttpRequest, record: models.Model) -> Any:
    def field(of: Any, **options: Any) -> Any:
        if isinstance(of, models.DateTimeField):
            label = str(of.verbose_name).capitalize()
            return day_and_time(label=label, help_text=of.help_text, required=False)
        return of.formfield(**options)

    made = forms.modelform_factory(type(record), kind, list(names), formfield_callback=field)
    return made(request.POST or None, instance=record, label_suffix="")


def _save(request: HttpRequest, form: ChallengeForm | BenchmarkForm) -> HttpResponse | None:
    done = "The changes are saved." if form.changes else "Nothing was changed."
    return carry_out(request, lambda: form.apply(signed_in(request)), done, form)
