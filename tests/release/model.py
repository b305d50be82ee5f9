"""The scripted language model whose replies a release has cached."""

import os
import threading
from contextlib import contextmanager
from unittest.mock import patch

from tests.llm.conftest import Script, _Handler, _Server

MODEL_KEYS = "--set team.model=scripted --set team.cache=replies"


def addressed(port):
    url = f"http://127.0.0.1:{port}/v1"
    return patch.dict(os.environ, OPENAI_BASE_URL=url, OPENAI_API_KEY="", NO_PROXY="127.0.0.1")


@contextmanager
def serving(port):
    with _Server(("127.0.0.1", port), _Handler) as listener, addressed(port):
        listener.script = Script()
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown()
