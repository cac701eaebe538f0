import threading
from contextlib import ExitStack

import pytest
import uvicorn

from ui.app import create_app, listen


@pytest.fixture(scope="module")
def serve():
    """Starts a real server on loopback, and gives its address."""
    with ExitStack() as stack:

        def start(service, password=None):
            listener = stack.enter_context(listen("127.0.0.1", 0, password))
            config = uvicorn.Config(create_app(service, password), log_level="critical", timeout_graceful_shutdown=1)
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start
