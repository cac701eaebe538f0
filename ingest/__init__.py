"""Files to text, text to passages, passages into an index."""

from ingest.scan import Problem
from ingest.sync import Report, add_documents, add_text, reindex
from ingest.uploads import add_upload
from ingest.watch import changes

__all__ = ["Problem", "Report", "add_documents", "add_text", "add_upload", "changes", "reindex"]
