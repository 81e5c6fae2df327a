from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from assessment.admin.base import OwnerAdmin, OwnRecordsFilter
from assessment.models import Build
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.builds import orders


@admin.register(Build)
class BuildAdmin(OwnerAdmin):
    list_display = ["name", "challenge", "is_benchmark", "state", "creator", "created"]
    list_filter = [("challenge", OwnRecordsFilter)]
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request) and not (obj and obj.published)

    def delete_model(self, request: HttpRequest, obj: Build) -> None:
        orders.discard(signed_in(request), obj)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Build]:
        return access.builds(request.user)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not (build := self.get_object(request, object_id)):
            raise Http404
        return redirect(build)
