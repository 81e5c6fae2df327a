"""What an organiser decides about a series. Its pages and the API both come here."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.models import Build, Series
from assessment.releases import catalogue
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS, named_protocol
from assessment.storage.files import removing_files_on_error
from assessment.usecases import access

baselines_wanted = Signal()  # a receiver answers with their labels, by name

_SETTLED = ("annotations", "targets", "protocol")  # by the first round, to keep rounds comparable


class SeriesForm(forms.ModelForm[Series]):
    annotations = forms.MultipleChoiceField(
        choices=[(name, name) for name in catalogue.ANNOTATION_SETS],
        widget=forms.CheckboxSelectMultiple({"class": "many"}),
        help_text="All of UniProt, or some species. A database such as dictybase uses its own IDs, "
        "so it needs targets with those.",
    )
    protocol = forms.ChoiceField(choices=[(name, name) for name in PROTOCOLS if name != "cafa-pi"])
    baselines = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "many"}),
        help_text="Besides Naive. One runs on each round that has the data for it.",
    )

    class Meta:
        model = Series
        fields = [
            *("title", "slug", "description", "annotations", "targets", "protocol", "baselines"),
            *("pace_days", "open_days", "benchmarks_per_round", "reveals_itself", "is_paused"),
        ]
        help_texts = {"description": "In Markdown. Each new round shows it too."}
        widgets = {"description": forms.Textarea({"rows": 3})}

    def __init__(self, *data: Any, instance: Series | None = None) -> None:
        super().__init__(*data, instance=instance, label_suffix="")  # type: ignore[misc]
        answers: list[Any] = baselines_wanted.send(Series)
        self.fields["targets"].widget = forms.FileInput()  # the usual one links to the file
        labels = {name: label for _, own in answers for name, label in own.items()}
        self.fields["baselines"].choices = labels  # type: ignore[attr-defined]
        if instance:
            self.initial["protocol"] = instance.protocol_settings.get("name")
            for name in ("slug", *(_SETTLED if instance.last_release else ())):
                del self.fields[name]

    def clean_annotations(self) -> list[str]:
        try:
            return catalogue.checked_sets(self.cleaned_data["annotations"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@removing_files_on_error()
def save(user: User, form: SeriesForm) -> Series:
    """The form is valid. A new series looks for its first release at once."""
    series = form.save(commit=False)
    if not (series.pk or access.may_create_challenges(user)):
        raise PermissionDenied
    if "protocol" in form.fields:
        series.protocol_settings = named_protocol(form.cleaned_data["protocol"]).to_dict()
    if not series.pk:
        series.creator = user
        series.save()
        return series
    series.save(update_fields=[*form.fields.keys() - {"protocol"}, "protocol_settings"])
    if set(form.changed_data) & set(_SETTLED):  # so the first round is built anew
        Build.objects.filter(round__series=series, round__challenge=None).delete()
        Series.objects.filter(pk=series.pk).update(next_look=timezone.now())
    return series


def look_now(series: Series) -> None:
    if series.is_paused:
        raise InputError("The series is paused. Let it go on first.")
    Series.objects.filter(pk=series.pk).update(next_look=timezone.now())


@transaction.atomic
def go_on(series: Series) -> None:
    """Try the stopped round's job again or, if its release only looked wrong, use it."""
    series.lock()
    if not (stopped := series.rounds.exclude(trouble="").first()):
        raise InputError("No round is stopped.")
    last = stopped.build.jobs.order_by("pk").last()
    is_retried = last and job_queue.retry(stopped.build.jobs.filter(pk=last.pk))
    stopped.is_vouched_for, stopped.trouble = stopped.is_vouched_for or not is_retried, ""
    stopped.save()
