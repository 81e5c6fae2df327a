from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as stock
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from assessment.scoring.errors import InputError
from assessment.usecases import accounts
from assessment.usecases.access import signed_in

admin.site.unregister(User)


@admin.register(User)
class UserAdmin(stock.UserAdmin[User]):
    def delete_model(self, request: HttpRequest, obj: User) -> None:
        accounts.delete_account(signed_in(request), obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for person in queryset:
            self.delete_model(request, person)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A trial, which is rolled back, finds what would be refused."""
        names, refusals = [f"{person}, whose teams keep their results" for person in objs], []
        with transaction.atomic():
            try:
                self.delete_queryset(request, User.objects.filter(pk__in=[p.pk for p in objs]))
            except InputError as error:
                refusals.append(str(error))
            transaction.set_rollback(True)
        return names, {"users": len(names)}, set(), refusals
