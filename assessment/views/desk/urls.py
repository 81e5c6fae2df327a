from django.urls import include, path

from assessment.views.desk import builds, overview, publishing, series, settings, teams

_OF_A_CHALLENGE = [
    path("", overview.desk, name="desk"),
    path("announcements/", publishing.announcements, name="desk-announcements"),
    path("benchmarks/new/", builds.new, name="new-benchmark"),
    path("benchmarks/<int:number>/", settings.benchmark, name="desk-benchmark"),
    path("settings/", settings.settings, name="desk-settings"),
    path("teams/", teams.every_team, name="desk-teams"),
    path("teams/<int:pk>/", teams.one_team, name="desk-team"),
]

urlpatterns = [
    path("desk/", overview.desks, name="desks"),
    path("desk/fetch/", series.fetch, name="fetch"),
    path("desk/new-series/", series.series, name="new-series"),
    path("desk/series/<slug:slug>/", series.series, name="desk-series"),
    path("desk/builds/new/", builds.new, name="new-challenge"),
    path("desk/builds/<int:pk>/", builds.build, name="build"),
    path("desk/builds/<int:pk>/change/", builds.change, name="build-change"),
    path("challenges/<slug:slug>/desk/", include(_OF_A_CHALLENGE)),
]
