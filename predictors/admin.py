from django.contrib import admin

from assessment.admin.base import OwnRecordsFilter
from assessment.admin.jobs import JobAdmin
from predictors.models import BaselineRun


@admin.register(BaselineRun)
class BaselineRunAdmin(JobAdmin):
    list_display = ["id", "baseline", "challenge", "state_and_progress", "started", "finished"]
    list_display_links = ["id", "baseline"]
    list_filter = ["state", ("challenge", OwnRecordsFilter)]
