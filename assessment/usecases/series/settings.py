"""What an organiser decides about a series. Its pages and the API both come here."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.models import Challenge, Series
from assessment.releases import catalogue
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS, named_protocol
from assessment.storage.files import removing_files_on_error
from assessment.usecases import access

baselines_wanted = Signal()  # a receiver answers with their labels, by name

_SETTLED = ("slug", "annotations", "targets", "protocol")  # rounds must stay comparable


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
        labels = {name: label for _, own in answers for name, label in own.items()}
        self.fields["baselines"].choices = labels  # type: ignore[attr-defined]
        for name in _SETTLED if instance else ():
            del self.fields[name]

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        if taken := Challenge.objects.filter(slug__regex=rf"^{slug}-[0-9]+$").first():
            raise forms.ValidationError(
                f"A round would need the name {taken.slug}, which is taken."
            )
        return slug

    def clean_annotations(self) -> list[str]:
        try:
            return catalogue.checked_sets(self.cleaned_data["annotations"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@removing_files_on_error()
def save(user: User, form: SeriesForm) -> Series:
    """The form is valid. A new series looks for its first release at once."""
    series = form.save(commit=False)
    if series.pk:
        series.save(update_fields=list(form.fields))
    elif access.may_create_challenges(user):
        series.creator = user
        series.protocol_settings = named_protocol(form.cleaned_data["protocol"]).to_dict()
        series.save()
    else:
        raise PermissionDenied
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
