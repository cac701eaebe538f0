"""The commands that manage and look into an index."""

import sys
from argparse import Namespace
from pathlib import Path

import ingest
from qa import Index, Retriever
from qa.answer import to_json
from qa.config import EMBEDDER, preset_for
from ui.commands.options import (
    Commands,
    add_command,
    add_only,
    add_preset,
    add_ray,
    existing_index,
    index_folder,
    settings_of,
)
from ui.terminal import print_passages, print_table, progress_bar, say, tell


def register(commands: Commands) -> None:
    parser = add_command(commands, "ingest", _ingest, "add files and folders, and bring the index in step with them")
    parser.add_argument("paths", metavar="PATH", nargs="+")
    parser.add_argument(
        "--include", metavar="GLOB", action="append", default=[], help="read only such files (repeatable)"
    )
    parser.add_argument(
        "--exclude", metavar="GLOB", action="append", default=[], help="leave out such files (repeatable)"
    )
    parser.add_argument("--watch", action="store_true", help="keep running, and ingest again when files change")
    parser.add_argument("--embedder", help="for a new index: a sentence-transformers name or folder")
    add_preset(parser)
    add_ray(parser)

    add_command(commands, "list", _list, "list the documents and their state")
    parser = add_command(commands, "remove", _remove, "erase documents from the index")
    parser.add_argument("documents", metavar="DOC", nargs="+")
    parser = add_command(commands, "show", _show, "print the text that was read from a document")
    parser.add_argument("document", metavar="DOC")
    parser = add_command(commands, "copy", _copy, "copy the whole index, as a backup or a replica")
    parser.add_argument("folder", metavar="FOLDER", help="a new folder")
    parser = add_command(commands, "reindex", _reindex, "embed the stored text again")
    parser.add_argument("--embedder", help="switch to this embedder")
    add_preset(parser)

    parser = add_command(commands, "search", _search, "print the passages that fit a query best")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("-k", type=int, default=5, help="how many (default: %(default)s)")
    add_only(parser)
    add_preset(parser)


def _ingest(arguments: Namespace) -> int:
    index = Index(index_folder(arguments), arguments.embedder, preset=settings_of(arguments).preset)
    wanted = preset_for(arguments.preset).embedder
    if index.embedder_name == EMBEDDER != wanted and not arguments.embedder:
        tell(f"Embedding the index again for the {arguments.preset} preset.")
        with progress_bar() as progress:
            ingest.reindex(index, wanted, progress)
    globs = {"include": arguments.include, "exclude": arguments.exclude}
    reports = ingest.changes(arguments.paths, **globs) if arguments.watch else [None]
    for _ in reports:
        with progress_bar() as progress:
            report = ingest.add_documents(index, arguments.paths, progress=progress, ray=arguments.ray, **globs)
        _print_report(report, arguments.json)
        if advice := ingest.language_advice(index, report.added + report.updated):
            tell(advice)
        if arguments.watch:
            tell("Watching for changes. Press Ctrl-C to stop.")
    return 1 if report.failed else 0


def _print_report(report: ingest.Report, as_json: bool) -> None:
    for outcome, problems in (("skipped", [] if as_json else report.skipped), ("failed", report.failed)):
        for problem in problems:
            tell(f"{outcome}: {problem.document}: {problem.reason}")
    counts = ", ".join(f"{len(documents):,} {outcome}" for outcome, documents in vars(report).items())
    say(to_json(report) if as_json else counts)


def _list(arguments: Namespace) -> None:
    documents = existing_index(arguments).documents()
    if arguments.json:
        say(to_json(documents))
    elif documents:
        rows = ([each.document, each.state, str(each.passages), each.reason or ""] for each in documents)
        print_table(["document", "state", "passages", "reason"], rows)
    else:
        tell("The index is empty. Add documents with `candor ingest FOLDER`.")


def _remove(arguments: Namespace) -> None:
    removed = existing_index(arguments).remove(arguments.documents)
    say(to_json({"removed": removed}) if arguments.json else "\n".join(f"removed: {path}" for path in removed))


def _show(arguments: Namespace) -> None:
    text = existing_index(arguments).text(arguments.document)
    if arguments.json:
        say(to_json({"text": text}))
    elif sys.stdout.isatty():
        say(text)
    else:
        # Piped, the text is exact, so that offsets and quotes can be looked up in it.
        sys.stdout.write(text)


def _copy(arguments: Namespace) -> None:
    existing_index(arguments).copy_to(folder := Path(arguments.folder).expanduser().resolve())
    say(to_json({"copy": str(folder)}) if arguments.json else f"Copied the index to {folder}.")


def _reindex(arguments: Namespace) -> None:
    index = existing_index(arguments)
    with progress_bar() as progress:
        ingest.reindex(
            index, arguments.embedder or (arguments.preset and preset_for(arguments.preset).embedder), progress
        )
    say(to_json({"embedder": index.embedder_name}) if arguments.json else f"Embedded with {index.embedder_name}.")


def _search(arguments: Namespace) -> None:
    retriever = Retriever(existing_index(arguments), preset=settings_of(arguments).preset)
    passages = retriever.search(arguments.query, arguments.k, arguments.only)
    if arguments.json:
        say(to_json(passages))
    else:
        print_passages(passages)
