"""Ingest as a whole process, against the stock stack's."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

import pypdf

from benchmarks.processes import CANDOR, STOCK, seconds_of
from benchmarks.sets import Sets, show


def _has_text(file: Path) -> bool:
    """pypdf reads neither a scan nor a locked file, so those are no basis for a comparison."""
    reader = pypdf.PdfReader(file)
    return not reader.is_encrypted and any(len(page.extract_text()) > 200 for page in reader.pages[:3])


def run(sets: Sets, arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = {"papers": sets.folder / "papers" / "docs"}
        if arguments.pdfs:
            folders["pdfs"] = Path(scratch, "pdfs")
            folders["pdfs"].mkdir()
            for file in filter(_has_text, sorted(arguments.pdfs.glob("*.pdf"))):
                shutil.copy(file, folders["pdfs"])
        for name, folder in folders.items():
            ours = seconds_of(*CANDOR, "ingest", folder, "--index", Path(scratch, f"{name}.index"))
            theirs = seconds_of(*STOCK, "ingest", folder, sets.work / f"{name}.stock")
            files = len(list(folder.iterdir()))
            show(f"ingest, {name}", {"files": files, "candor": ours, "stock": theirs, "times_faster": theirs / ours})
