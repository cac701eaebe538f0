"""Files to text, text to passages, passages into an index."""

from ingest.languages import language_advice
from ingest.reindexing import reindex
from ingest.report import Problem, Report
from ingest.sync import add_documents
from ingest.texts import add_langchain_documents, add_text
from ingest.uploads import add_upload
from ingest.watch import changes

__all__ = [
    "Problem",
    "Report",
    "add_documents",
    "add_langchain_documents",
    "add_text",
    "add_upload",
    "changes",
    "language_advice",
    "reindex",
]
