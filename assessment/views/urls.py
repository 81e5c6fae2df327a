from django.urls import path

from assessment.views import challenges, leaderboards, submissions, teams, tokens

_CHALLENGE = "challenges/<slug:slug>"

urlpatterns = [
    path("", challenges.home, name="home"),
    path(f"{_CHALLENGE}/", leaderboards.leaderboard, name="leaderboard"),
    path(f"{_CHALLENGE}/compare/", leaderboards.head_to_head, name="compare"),
    path(f"{_CHALLENGE}/about/", challenges.about, name="about"),
    path(f"{_CHALLENGE}/files/<slug:role>/", challenges.download, name="download"),
    path(f"{_CHALLENGE}/team/", teams.team, name="team"),
    path(f"{_CHALLENGE}/team/invitation/", teams.renew_invitation, name="renew-invitation"),
    path("join/<slug:invitation>/", teams.join, name="join"),
    path("submissions/<int:pk>/", submissions.submission, name="submission"),
    path("submissions/<int:pk>/file/", submissions.file, name="submission-file"),
    path("evaluations/<int:pk>/", submissions.evaluation, name="evaluation"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke-token"),
    path("health/", challenges.health, name="health"),
]
