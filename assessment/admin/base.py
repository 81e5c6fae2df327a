"""An organiser's rights in the admin come from their challenges, not from Django's permissions."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from assessment.usecases import access

OWN = admin.RelatedOnlyFieldListFilter  # a filter that names nothing of other challenges


class Record(admin.options.BaseModelAdmin[Any]):
    """What the site has recorded is not edited, and is deleted only along with its owner."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if not hasattr(request, "is_organiser"):  # asked dozens of times for each page
            user = request.user
            vars(request)["is_organiser"] = (
                access.may_found(user) or access.organised(user).exists()
            )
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

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every target and score, and ask for the right to delete each.
        names = [f"{owner}, with everything that belongs to it" for owner in objs]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []


class Editable(Record):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)


class InLocalTime(RecordAdmin):
    """Times are typed and shown in the challenge's zone."""

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        record = self.get_object(request, object_id)
        zone = getattr(record, "challenge", record).time_zone if record else "UTC"
        with timezone.override(zone):
            context = {"subtitle": f"{record} (times are in {zone})"}
            response = super().change_view(request, object_id, form_url, context)
            return response.render() if isinstance(response, TemplateResponse) else response
