"""The command that serves the page and the HTTP API."""

import os
from argparse import Namespace

import data
from ingest import add_documents
from qa import Index
from qa.models.prepare import cache_folder
from ui.commands import options
from ui.commands.batches import read_rows
from ui.terminal import progress_bar, tell


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "serve", _serve, "serve the page and the HTTP API")
    parser.add_argument("--demo", action="store_true", help="use the sample collection")
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs a password (default: %(default)s)")
    parser.add_argument("--port", type=int, default=7860, help="0 takes a free one (default: %(default)s)")
    parser.add_argument("--password", help="required of every visitor (default: $CANDOR_PASSWORD)")
    parser.add_argument("--read-only", action="store_true", help="allow no uploads, removals or marks")
    options.add_answerer(parser)


def _serve(arguments: Namespace) -> None:
    from ui.app import create_app, listen, run
    from ui.server.service import Service

    password = os.environ.get("CANDOR_PASSWORD") if arguments.password is None else arguments.password
    with listen(arguments.host, arguments.port, password) as listener:
        in_cache = arguments.demo and "index" not in arguments
        folder = cache_folder() / "demo.index" if in_cache else options.index_folder(arguments)
        settings = options.settings_of(arguments)
        preset = None if in_cache else settings.preset
        index = Index(folder, preset=preset, create=arguments.demo or not arguments.read_only)
        answerer = settings.answerer(index)
        tell("Loading the models.")
        answerer.load()
        examples = []
        if arguments.demo:
            with progress_bar() as progress:
                add_documents(index, data.HANDBOOK, progress=progress)
            examples = [row["question"] for row in read_rows(str(data.QUESTIONS))]
        answerer.warm_up()
        app = create_app(
            Service(answerer, read_only=arguments.read_only or index.store.database.read_only, examples=examples),
            password,
        )
        host, port = listener.getsockname()[:2]
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        run(app, listener, lambda: tell(f"Candor is ready at {address} (Ctrl-C stops it)."))
