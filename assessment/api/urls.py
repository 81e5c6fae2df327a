from django.urls import path

from assessment.api import builds, challenges, leaderboards, submissions, teams

_CHALLENGE = "challenges/<slug:slug>"

urlpatterns = [
    path("challenges/", challenges.ChallengeList.as_view(), name="api-challenges"),
    path(f"{_CHALLENGE}/", challenges.ChallengeDetail.as_view(), name="api-challenge"),
    path(f"{_CHALLENGE}/leaderboard/", leaderboards.Leaderboard.as_view(), name="api-leaderboard"),
    path(f"{_CHALLENGE}/ranks/", leaderboards.Ranks.as_view(), name="api-ranks"),
    path(f"{_CHALLENGE}/curves/", leaderboards.Curves.as_view(), name="api-curves"),
    path(f"{_CHALLENGE}/compare/", leaderboards.HeadToHead.as_view(), name="api-compare"),
    path(f"{_CHALLENGE}/team/", teams.OwnTeam.as_view(), name="api-team"),
    path(f"{_CHALLENGE}/submissions/", submissions.Submissions.as_view(), name="api-submissions"),
    path("submissions/<int:pk>/", submissions.SubmissionDetail.as_view(), name="api-submission"),
    path("submissions/<int:pk>/file/", submissions.SubmissionFile.as_view(), name="api-file"),
    path("builds/", builds.NewChallenge.as_view(), name="api-build-challenge"),
    path(f"{_CHALLENGE}/builds/", builds.NewBenchmark.as_view(), name="api-build-benchmark"),
    path("builds/<int:pk>/", builds.BuildDetail.as_view(), name="api-build"),
    path("builds/<int:pk>/species/", builds.TermCounts.as_view(), name="api-term-counts"),
    path("builds/<int:pk>/publish/", builds.Publish.as_view(), name="api-publish"),
    path(
        f"{_CHALLENGE}/benchmarks/<int:number>/reveal/", builds.Reveal.as_view(), name="api-reveal"
    ),
]
