"""Forms for a challenge's and a benchmark's settings, which undo no colleague's change."""

from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.contrib.auth.models import User
from django.core import signing

from assessment.models import Benchmark
from assessment.models.challenge import time_zones
from assessment.scoring.protocol import PROTOCOLS
from assessment.usecases.challenges import rules
from assessment.usecases.challenges.consequences import Consequences


class ChangesForm(forms.ModelForm[Any]):
    """It remembers what it showed, so that only what the person changed is saved."""

    shown = forms.CharField(widget=forms.HiddenInput, required=False)
    refusal = ""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        values = {**self.initial, **self.further_values()}
        self._stored = {name: _plain(values.get(name)) for name in self.fields if name != "shown"}
        page = page_of(self.data, self.instance)
        self._shown, zone = self._stored | page["values"], ZoneInfo(page["zone"])
        self.initial = values | {"shown": signing.dumps(page | {"values": self._stored})}
        for name in self._stored:
            self.initial[name] = value = self._shown[name]
            if value and isinstance(self.fields[name], forms.SplitDateTimeField):
                # As it stood on the page, so that a new zone alone changes no time.
                self.initial[name] = (
                    datetime.fromisoformat(value).astimezone(zone).replace(tzinfo=None)
                )

    def further_values(self) -> dict[str, Any]:
        """For the fields that do not show the record's own."""
        return {}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        edited = (name for name in self.changed_data if name in data and name != "shown")
        self.changes = {n: data[n] for n in edited if _plain(data[n]) != self._shown[n]}
        for name, value in self.changes.items():
            if self._stored[name] not in (self._shown[name], _plain(value)):
                self.add_error(
                    name,
                    "Someone else has changed this since you opened the page, so nothing was "
                    "saved. Open the page again to see their value.",
                )
        if self.refusal:
            raise forms.ValidationError(self.refusal)
        return data


class ChallengeForm(ChangesForm):
    protocol_settings = forms.JSONField(
        label="Protocol",
        help_text=f"Edit the settings, or change the name to one of {', '.join(PROTOCOLS)} to take "
        "its settings. A change makes a new benchmark, on which every submission is scored. "
        "Earlier results are kept.",
    )
    organiser_names = forms.CharField(
        label="Organisers", required=False, help_text="Usernames. They manage this challenge alone."
    )

    def further_values(self) -> dict[str, Any]:
        names = ", ".join(sorted(map(str, self.instance.organisers.all())))
        return rules.pending(self.instance) | {"organiser_names": names}

    def apply(self, user: User) -> Consequences:
        changes = dict(self.changes)
        names = changes.pop("organiser_names", None)
        if isinstance(edited := changes.get("protocol_settings"), dict):
            shown = self.initial["protocol_settings"]
            # Only what was edited, or a new name would bring nothing.
            if edited.keys() == shown.keys():
                changes["protocol_settings"] = {k: v for k, v in edited.items() if v != shown[k]}
        consequences = rules.change(user, self.instance, changes)
        if names is not None:
            people = rules.people_called(names.replace(",", " ").split())
            consequences.add(rules.set_organisers(user, self.instance, people))
        return consequences


class BenchmarkForm(ChangesForm):
    EDITABLE = ("name", "is_truth_private", "deadline", "revealed", "licence")

    def further_values(self) -> dict[str, Any]:
        return {"deadline": self.instance.cutoff}

    def apply(self, user: User) -> Consequences:
        return rules.change_benchmark(user, self.instance, self.changes)

    @classmethod
    def fields_for(cls, benchmark: Benchmark, sent: Any) -> list[str]:
        """A page from before a field was fixed still sends it, and is told why it cannot change."""
        if shown := page_of(sent, None)["values"]:
            return [name for name in cls.EDITABLE if name in shown]
        is_over = benchmark.is_revealed or benchmark.is_superseded
        follows_deadline = benchmark.is_truth_private and not benchmark.is_revealed
        fixed = dict.fromkeys(["revealed", "is_truth_private"], is_over)
        fixed["deadline"] = benchmark.is_superseded or follows_deadline
        return [name for name in cls.EDITABLE if not fixed.get(name)]


def zone_of_times(sent: Any, record: Any) -> str:
    """Times that are typed beside a new zone are in that zone."""
    zone = sent.get("time_zone", "")
    return str(zone if (zone, zone) in time_zones() else page_of(sent, record)["zone"])


def page_of(data: Any, record: Any) -> dict[str, Any]:
    """The `values` that a form showed, and the `zone` of its times."""
    with suppress(signing.BadSignature):
        return dict(signing.loads(data.get("shown", "")))
    challenge = getattr(record, "challenge", record)
    return {"values": {}, "zone": getattr(challenge, "time_zone", "UTC")}


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(ZoneInfo("UTC")).isoformat()
    return "\n".join(value.strip().splitlines()) if isinstance(value, str) else value
