"""What an organiser gives for a build. The admin and the API check it with these same forms."""

from pathlib import Path
from typing import Any

from django import forms
from django.contrib.auth.models import User

from assessment.builder.recipe import INPUTS
from assessment.formats.text.sources import is_litter
from assessment.models import Build, BuildFile
from assessment.models.challenge import PLAUSIBLE_TIME
from assessment.releases.records import ENDING
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS, named_protocol
from assessment.storage import store

_CUT = "Dates change when a row is revised, so two releases are the stricter way."


def import_folder_choices(user: User) -> list[tuple[str, str]]:
    """One organiser's truth is none of another's business, so each has a subfolder."""
    paths = map(Path, store("imports").listing())
    allowed = {Path("public"), Path("users", user.username)} - {Path("users")}
    own = (path for path in paths if user.is_superuser or allowed.intersection(path.parents))
    names = sorted(
        str(path) for path in own if not (is_litter(path.name) or path.name.endswith(ENDING))
    )
    return [("", "or pick from the server"), *((name, name) for name in names)]


def _day(label: str, help_text: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(
        label=label,
        help_text=help_text,
        required=False,
        widget=widget,
        input_formats=["%Y-%m-%d", "%Y%m%d"],
    )


class _TypedJSONField(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        """A draft keeps the text that was typed, which is JSON already."""
        return value if isinstance(value, str) else super().prepare_value(value)


class BuildForm(forms.Form):
    """Each input is uploaded as `ROLE`, or named in the import folder as `ROLE_path`."""

    roles: dict[str, str] = {}  # and what to say of each, if not the usual
    needed: tuple[str, ...] = ()
    first_rare_role = "id_map"  # from here on, the page folds them away

    def __init__(self, user: User, *arguments: Any, draft: Build | None = None) -> None:
        """A `draft` has the uploads of earlier tries, and what was typed."""
        typed = draft.options.get("typed") if draft else None
        super().__init__(*arguments, label_suffix="", initial=typed)  # type: ignore[misc]
        uploads = draft.files.filter(is_result=False).exclude(file="") if draft else ()
        self.kept = {file.role: file for file in uploads}
        choices = import_folder_choices(user)
        for role, own_help in self.roles.items():
            label, help_text = INPUTS[role]
            self.fields[role] = forms.FileField(
                label=label, help_text=own_help or help_text, required=False
            )
            self.fields[f"{role}_path"] = forms.ChoiceField(
                label=f"{label}, from the import folder",
                choices=choices,
                required=False,
                widget=forms.Select({"aria-label": f"{label}, from the import folder"}),
            )

    def clean(self) -> None:
        lacking = set(self.needed) - self.kept.keys()
        for role in self.roles:
            given = [self.cleaned_data.get(name) for name in (role, f"{role}_path")]
            if isinstance(text := self.data.get(role), str) and text:
                self.add_error(
                    role, f"Upload a file here, or name one of the import folder as {role}_path."
                )
            elif all(given):
                self.add_error(role, "Upload a file or pick one, not both.")
            elif role in lacking and not any(given) and not self.has_error(f"{role}_path"):
                self.add_error(role, "Upload a file, or pick one from the import folder.")

    def inputs(self) -> dict[str, Any]:
        data = self.cleaned_data
        return {role: file for role in self.roles if (file := data[role] or data[f"{role}_path"])}

    def typed(self) -> dict[str, str]:
        return {name: self.data.get(name, "") for name in self.fields if name not in self.roles}

    def plain_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.removesuffix("_path") not in self.roles]

    def input_fields(
        self,
    ) -> list[tuple[forms.BoundField, forms.BoundField, BuildFile | None, bool]]:
        """For each input: its upload, its pick, what was uploaded before, and if it is needed."""
        return [
            (self[role], self[f"{role}_path"], self.kept.get(role), role in self.needed)
            for role in self.roles
        ]


class ChallengeBuildForm(BuildForm):
    roles = dict.fromkeys([role for role in INPUTS if role != "t1"], "") | {
        "targets": "A FASTA file, or a list of IDs. Without it, the targets are those of the "
        "ID map, or else of the sequences, or else of the t0 release."
    }
    needed = ("ontology", "t0")

    title = forms.CharField(max_length=200)
    slug = forms.SlugField(max_length=50, help_text="Its name in addresses, such as cafa7.")
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        max_length=50_000,
        help_text="In Markdown.",
    )
    deadline = forms.DateTimeField(
        required=False,
        validators=PLAUSIBLE_TIME,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
        help_text="In UTC, unless it names a zone. Other rules are set once it is built.",
    )
    protocol = forms.ChoiceField(
        choices=[(name, name) for name in PROTOCOLS if name != "cafa-pi"], required=False
    )
    changes = _TypedJSONField(
        label="Changes to it",
        required=False,
        initial={},
        widget=forms.TextInput,
        help_text='As JSON, such as {"groups": ["NK", "LK", "PK"]}.',
    )
    t0_date = _day("Cut t0 at", f"To split one release, keep its rows up to this day. {_CUT}")

    def clean_changes(self) -> dict[str, Any]:
        """Gives the whole protocol."""
        changes = self.cleaned_data["changes"] or {}
        if not isinstance(changes, dict):
            raise forms.ValidationError("Give a JSON object of settings.")
        try:
            protocol = named_protocol(self.cleaned_data.get("protocol") or "cafa3")
            return protocol.changed(changes).to_dict()
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class BenchmarkBuildForm(BuildForm):
    roles = {
        "t1": "The later annotations. Without it, the release that was cut at t0 is used whole.",
        "t0": "Only if the release at the deadline is newer than the challenge's training data.",
        "id_map": "Only if the challenge has none, and the releases name proteins otherwise.",
        "taxdump": "Only if the challenge was built without one.",
        "terms": "",
    }

    name = forms.CharField(max_length=60, help_text="Shown on pages, such as “UniProt 2026_03”.")
    t1_date = _day("Cut t1 at", "Keep its rows up to this day.")
    t0_date = _day("Cut t0 at", f"Take as t0 the rows up to this day, of t0 or else of t1. {_CUT}")
