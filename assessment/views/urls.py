from django.urls import path

from assessment.views import challenges, downloads, leaderboards, submissions, teams, tokens

_CHALLENGE = "challenges/<slug:slug>"

urlpatterns = [
    path("", challenges.home, name="home"),
    path(f"{_CHALLENGE}/", leaderboards.leaderboard, name="leaderboard"),
    path(f"{_CHALLENGE}/compare/", leaderboards.head_to_head, name="compare"),
    path(f"{_CHALLENGE}/ranks/", leaderboards.ranks, name="ranks"),
    path(f"{_CHALLENGE}/about/", challenges.about, name="about"),
    path(f"{_CHALLENGE}/files/<slug:role>/", downloads.file, name="download"),
    path(f"{_CHALLENGE}/folder.zip", downloads.folder, name="folder"),
    path(f"{_CHALLENGE}/benchmarks/<int:number>/bundle.zip", downloads.bundle, name="bundle"),
    path(f"{_CHALLENGE}/team/", teams.team, name="team"),
    path(f"{_CHALLENGE}/team/invitation/", teams.renew_invitation, name="renew-invitation"),
    path(f"{_CHALLENGE}/team/sharing/", teams.share, name="share"),
    path("join/<slug:invitation>/", teams.join, name="join"),
    path("submissions/<int:pk>/", submissions.submission, name="submission"),
    path("submissions/<int:pk>/file/", submissions.file, name="submission-file"),
    path("evaluations/<int:pk>/", submissions.evaluation, name="evaluation"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke-token"),
    path("health/", challenges.health, name="health"),
]
