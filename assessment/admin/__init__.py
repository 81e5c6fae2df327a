"""The organisers' pages."""

from assessment.admin import builds, challenges, jobs, submissions, teams

__all__ = ["builds", "challenges", "jobs", "submissions", "teams"]
