"""What a user keeps about a folder of videos; docs/survey.md describes the file."""

from bioviewer.labels.project.model import Decision, IgnoredRegion, Project, Review, Split
from bioviewer.labels.project.result import Result
from bioviewer.labels.project.storage import NAME, ProjectFile, load_project

__all__ = ["NAME", "Decision", "IgnoredRegion", "Project", "ProjectFile", "Result", "Review", "Split", "load_project"]
