"""Picks a file's reader by its name, and turns every way that reading can fail into a reason."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from ingest import limits
from ingest.content import Content
from ingest.formats.allowance import one_allowance
from qa.errors import ReadError

UNKNOWN_FORMAT = "it is not in a format that Candor reads"

# Each module has `read(path) -> Content`. Endings start with a dot; the others are whole names.
_NAMES = {
    "plain": ".txt .text .log .adoc .org readme license licence copying notice changelog authors todo",
    "subtitles": ".srt .vtt",
    "markdown": ".md .markdown .mdx .qmd .rmd",
    "delimited": ".csv .tsv .tab",
    "rst": ".rst",
    "source": (
        ".py .pyi .js .mjs .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .go .rs .rb .php .swift .pl .lua "
        ".r .jl .dart .hs .ex .vue .sh .bash .zsh .ps1 .bat .sql .css .scss .tex .bib .proto .tf .xml .yaml .yml "
        ".toml .ini .cfg .conf makefile dockerfile"
    ),
    "records": ".json .jsonl .ndjson",
    "notebook": ".ipynb",
    "web": ".html .htm .xhtml",
    "epub": ".epub",
    "mail": ".eml .mbox",
    "outlook": ".msg",
    "archive": ".zip",
    "word": ".docx .docm .dotx .dotm",
    "word_binary": ".doc",
    "slides": ".pptx .pptm .ppsx .ppsm .potx",
    "slides_binary": ".ppt .pps",
    "sheets": ".xlsx .xlsm .xltx .xlsb .xls .ods",
    "opendocument": ".odt .ott .odp .otp",
    "rtf": ".rtf",
    "pdf": ".pdf",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

# A reader whose output changes takes a number above all of these, and ingest then reads its documents again.
_VERSIONS = {
    2: (
        "plain subtitles markdown delimited rst source records notebook web epub word word_binary slides slides_binary "
        "sheets opendocument rtf pdf image"
    ),
}
_VERSION_OF = {module: number for number, modules in _VERSIONS.items() for module in modules.split()}
_VERSION_OF |= dict.fromkeys(["mail", "outlook", "archive"], max(_VERSIONS))  # These hold files of every format.


def supports(path: Path) -> bool:
    """Whether a file of this name is one that `read` takes. The file is not opened."""
    return _module(path) is not None


def version(path: Path) -> int:
    """The version of the reader for a file of this name, or 0 if there is none. The file is not opened."""
    module = _module(path)
    return _VERSION_OF[module] if module else 0


def read(path: Path) -> Content:
    """Returns the file's text and blocks, or raises ReadError with the reason."""
    module = _module(path)
    if module is None:
        raise ReadError(UNKNOWN_FORMAT)
    reader = import_module(f"ingest.formats.{module}")
    with explained(path), one_allowance():
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ReadError("it is not a regular file")
        require_size(path, status.st_size)
        content: Content = reader.read(path) if status.st_size else Content("", ())
    return content


def require_size(path: Path, size: int) -> None:
    limit = limits.PDF_BYTES if _module(path) == "pdf" else limits.FILE_BYTES
    if size > limit:
        raise ReadError(f"it is larger than the limit of {limit // limits.MEGABYTE:,} MB; split it")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading a file of this name into a ReadError."""
    try:
        yield
    except ReadError, KeyboardInterrupt, SystemExit:
        raise
    except MemoryError as error:
        raise ReadError("there is not enough memory to read it; split it") from error
    except RecursionError as error:
        raise ReadError("it is nested too deeply") from error
    except BaseException as error:  # Parsers meet damaged files with errors of every type, and Rust ones panic.
        if isinstance(error, OSError) and error.strerror:
            raise ReadError(f"it cannot be opened: {error.strerror}") from error
        kind = f"{path.suffix} file" if supports(path) else "document"
        # The path may be that of a temporary copy, whose name means nothing to anyone.
        detail = str(error).replace(repr(str(path)), "the file").replace(str(path), "the file")
        detail = " ".join(detail.split())[:120] or type(error).__name__
        raise ReadError(f"it is damaged, or not really a {kind} ({detail})") from error


def _module(path: Path) -> str | None:
    return _MODULES.get((path.suffix or path.name).lower())
