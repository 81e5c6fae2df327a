from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class NotAddedByHand(admin.options.BaseModelAdmin[Any]):
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Record(NotAddedByHand):
    """What the site has recorded is not edited, and is deleted only along with its owner."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class RecordAdmin(Record, admin.ModelAdmin[Any]):
    pass


class RecordInline(Record, admin.TabularInline[Any, Any]):
    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields


class OwnerAdmin(NotAddedByHand, admin.ModelAdmin[Any]):
    """Deleting one takes its records with it."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every target and score, and ask for the right to delete each.
        names = [f"{owner}, with everything that belongs to it" for owner in objs]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []
