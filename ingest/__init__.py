"""Files to text, text to passages, passages into an index."""

from ingest.scan import Problem
from ingest.sync import Report, add_documents, add_text, reindex
from ingest.watch import watch

__all__ = ["Problem", "Report", "add_documents", "add_text", "reindex", "watch"]
