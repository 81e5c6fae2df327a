"""The records. Bulk data lives in private storage, and these point at it."""

from assessment.models.benchmark import Benchmark, BenchmarkProtein, Board, Profile
from assessment.models.build import Build, BuildFile
from assessment.models.challenge import Challenge, Species, Target
from assessment.models.data_file import DataFile
from assessment.models.evaluation import Analysis, Evaluation, Resamples, Score
from assessment.models.event import Event
from assessment.models.export import Export
from assessment.models.image import Image
from assessment.models.job import Job, JobState, Queue
from assessment.models.paperwork import Agreement, Announcement, Attachment
from assessment.models.series import Assessing, Round, Series
from assessment.models.submission import Submission, SubmissionState
from assessment.models.team import Membership, Method, Team
from assessment.models.token import ApiToken
from assessment.models.upload import Upload, UploadPiece
from assessment.models.worker import Worker
