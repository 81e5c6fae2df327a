from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from assessment.admin.base import OwnerAdmin, OwnRecordsFilter, RecordAdmin, RecordInline
from assessment.admin.confirming import ChangesAdmin
from assessment.models import ApiToken, Event, Membership, Method, Submission, Team
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import teams
from assessment.usecases.submissions import eligibility


class MembershipInline(RecordInline):
    model = Membership
    fk_name = "team"
    fields = ["user", "is_captain", "joined"]


class MethodInline(RecordInline):
    model = Method
    fields = ["name", "public_name", "is_baseline", "is_final"]
    show_change_link = True


@admin.register(Team)
class TeamAdmin(ChangesAdmin, OwnerAdmin):
    list_display = ["name", "public_name", "challenge", "members", "disqualification", "created"]
    list_filter = [("challenge", OwnRecordsFilter)]
    search_fields = ["name", "memberships__user__username"]
    readonly_fields = ["challenge", "name", "public_name", "shares_predictions"]
    fields = [*readonly_fields, "disqualification", "shown"]
    inlines = [MembershipInline, MethodInline]

    def members(self, team: Team) -> str:
        return ", ".join(team.memberships.values_list("user__username", flat=True))

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: Any) -> None:
        if "disqualification" in form.changes:
            eligibility.disqualify(signed_in(request), obj, form.changes["disqualification"])


@admin.register(Membership)
class MembershipAdmin(RecordAdmin):
    """Deleting the row of someone who has left a team lets them join one again."""

    list_display = ["user", "team", "former_team", "challenge", "is_captain", "joined", "accepted"]
    list_filter = [("challenge", OwnRecordsFilter)]
    search_fields = ["user__username"]
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request) and not (obj and obj.team)

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        teams.release(signed_in(request), obj)


class SubmissionInline(RecordInline):
    model = Submission
    fields = ["received", "file_name", "state", "withdrawn"]
    show_change_link = True


@admin.register(Method)
class MethodAdmin(OwnerAdmin):
    to_challenge = "team__challenge"
    list_display = ["name", "team", "team__challenge", "is_baseline", "is_final"]
    list_filter = [("team__challenge", OwnRecordsFilter), "is_baseline"]
    list_select_related = ["team__challenge"]
    search_fields = ["name", "team__name"]
    readonly_fields = ["team", "name", "is_baseline", "is_final"]
    inlines = [SubmissionInline]


@admin.register(Event)
class EventAdmin(RecordAdmin):
    list_display = ["time", "challenge", "actor", "action", "team"]
    list_filter = [("challenge", OwnRecordsFilter)]
    list_select_related = ["challenge", "team"]
    search_fields = ["actor", "action", "team__name"]


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin[ApiToken]):
    readonly_fields = ["label", "user", "created"]
    list_display = [*readonly_fields]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
