"""The organisers' pages."""

from assessment.admin import challenges, jobs, submissions, teams

__all__ = ["challenges", "jobs", "submissions", "teams"]
