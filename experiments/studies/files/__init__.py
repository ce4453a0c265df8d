"""Study files: YAML, alone or with its images."""

from experiments.studies.files.bundle import StudyFile, read_path, read_uploads, write_bundle
from experiments.studies.files.text import write_yaml

__all__ = ["StudyFile", "read_path", "read_uploads", "write_bundle", "write_yaml"]
