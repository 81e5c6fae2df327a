from django.contrib import admin

from assessment.admin.base import NotAddedByHand, OwnerAdmin, RecordInline
from assessment.models import ApiToken, Membership, Method, Submission, Team


class MembershipInline(NotAddedByHand, admin.TabularInline[Membership, Team]):
    model = Membership
    readonly_fields = ["user", "joined"]
    fields = [*readonly_fields]


class MethodInline(RecordInline):
    model = Method
    fields = ["name", "is_baseline"]
    show_change_link = True


@admin.register(Team)
class TeamAdmin(OwnerAdmin):
    list_display = ["name", "challenge", "members", "created"]
    list_filter = ["challenge"]
    search_fields = ["name", "memberships__user__username"]
    readonly_fields = ["challenge", "name"]
    inlines = [MembershipInline, MethodInline]

    def members(self, team: Team) -> str:
        return ", ".join(team.memberships.values_list("user__username", flat=True))


class SubmissionInline(RecordInline):
    model = Submission
    fields = ["received", "file_name", "state"]
    show_change_link = True


@admin.register(Method)
class MethodAdmin(OwnerAdmin):
    list_display = ["name", "team", "team__challenge", "is_baseline"]
    list_filter = ["team__challenge", "is_baseline"]
    list_select_related = ["team__challenge"]
    search_fields = ["name", "team__name"]
    readonly_fields = ["team", "name", "is_baseline"]
    inlines = [SubmissionInline]


@admin.register(ApiToken)
class ApiTokenAdmin(NotAddedByHand, admin.ModelAdmin[ApiToken]):
    readonly_fields = ["label", "user", "created"]
    list_display = [*readonly_fields]
