"""Turns a file into its text and blocks. A format's library is imported when a file first needs it."""

from ingest.formats.reading import read, supports, version

__all__ = ["read", "supports", "version"]
