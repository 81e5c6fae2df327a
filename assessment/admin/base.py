"""An organiser's rights in the admin come from their challenges, not from Django's permissions."""

from functools import reduce
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from assessment.models import Challenge, Event
from assessment.usecases import access
from assessment.usecases.access import signed_in

# A filter that names nothing of other challenges.
OwnRecordsFilter = admin.RelatedOnlyFieldListFilter


def report_count(request: HttpRequest, count: int, noun: str, outcome: str) -> None:
    level = messages.SUCCESS if count else messages.WARNING
    messages.add_message(
        request, level, f"{count:,} {noun}{pluralize(count, ' is,s are')} {outcome}."
    )


class Record(admin.options.BaseModelAdmin[Any]):
    """What the site has recorded is not edited, and is deleted only along with its owner."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if not hasattr(request, "is_organiser"):  # asked dozens of times for each page
            vars(request)["is_organiser"] = access.has_desk(request.user)
        return bool(vars(request)["is_organiser"])

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class RecordInline(Record, admin.TabularInline[Any, Any]):
    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields


class RecordAdmin(Record, admin.ModelAdmin[Any]):
    to_challenge = "challenge"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        everything = super().get_queryset(request)
        if request.user.is_superuser:
            return everything
        return everything.filter(**{f"{self.to_challenge}__in": access.organised(request.user)})


class OwnerAdmin(RecordAdmin):
    """Deleting one takes its records with it, so organisers withdraw or disqualify instead."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        challenge = reduce(getattr, self.to_challenge.split("__"), obj)
        if isinstance(challenge, Challenge):  # a challenge's own trail goes with it
            Event.log(
                signed_in(request), f"deleted the {self.opts.verbose_name} “{obj}”", challenge
            )
        obj.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for record in queryset:
            self.delete_model(request, record)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every target and score, and ask for the right to delete each.
        names = [f"{owner}, with everything that belongs to it" for owner in objs]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []


class Editable(Record):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)
