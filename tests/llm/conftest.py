"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from epcaw_sim import make_team
from tests.llm.stage import one_order
from tests.support import finish

KEY = "sk-test-0123456789abcdef"
TOKENS = {"prompt_tokens": 100, "completion_tokens": 10}
ROLES = ("Planner", "Executor", "Diagnoser", "critic")


def completion(text, finish="stop", usage=TOKENS, **message):
    choice = {"message": {"role": "assistant", "content": text} | message, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": usage}


def any_valid(schema, root=None, turn=0):
    """An instance of a schema. The entries of a list take the allowed values in turn."""
    root = root or schema
    if "$ref" in schema:
        return any_valid(root["$defs"][schema["$ref"].rpartition("/")[2]], root, turn)
    if "const" in schema or "enum" in schema:
        values = schema.get("enum") or [schema["const"]]
        return values[turn % len(values)]
    if schema["type"] == "object":
        return {name: any_valid(part, root, turn) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [any_valid(schema["items"], root, at) for at in range(schema.get("maxItems", 3))]
    return "Mind the gap." if schema["type"] == "string" else schema.get("maximum", 5) * 3 // 5


class Script:
    """`on[task]` maps a request to an answer: JSON, text, `(status, body)`, or None for any.

    `first` sees every request before that, and may answer it in the same way.
    """

    def __init__(self):
        self.on, self.requests, self.models = {}, [], ["other", "scripted"]
        self.contacts, self.released = 0, threading.Event()
        self.first, self.listing_status = lambda request: None, 200

    def asked(self, task, role=None):
        return [r for r in self.requests if r.task == task and role in (None, r.role)]

    def answer(self, body, headers):
        system, text = (body["messages"][at].get("content") or "" for at in (0, -1))
        form = body.get("response_format", {}).get("json_schema", {})
        role = next((role.lower() for role in ROLES if f"You are the {role}" in system), "solo")
        request = SimpleNamespace(
            task=form.get("name"), role=role, text=text, body=body, headers=headers
        )
        self.requests.append(request)
        said = self.first(request) or self.on.get(request.task, lambda request: None)(request)
        said = any_valid(form["schema"]) if said is None else said
        if isinstance(said, tuple):
            return said
        return completion(said if isinstance(said, str) else json.dumps(said))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        script = self.server.script
        self._send(script.listing_status, {"data": [{"id": name} for name in script.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(*self.server.script.answer(body, self.headers))

    def _send(self, status, body, headers=None):
        self.server.script.contacts += 1
        if status is None:
            return  # hang up
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, address):
        """A client that has timed out is no longer there to write to."""


def _serving(monkeypatch, variable):
    listener = _Server(("127.0.0.1", 0), _Handler)
    script = listener.script = Script()
    threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()

    def stop():
        script.released.set()
        listener.shutdown()
        listener.server_close()

    script.stop = stop
    monkeypatch.setenv(variable, f"http://127.0.0.1:{listener.server_port}/v1")
    return script


@pytest.fixture
def second_server(monkeypatch, server):
    """Its name is `second`, and it has no key."""
    yield (script := _serving(monkeypatch, "OPENAI_BASE_URL_SECOND"))
    script.stop()


@pytest.fixture
def server(monkeypatch, tmp_path, optional_module):
    """The environment points at it, and replies are kept in this test's folder."""
    optional_module("openai")
    script = _serving(monkeypatch, "OPENAI_BASE_URL")
    script.cache = tmp_path / "replies"
    script.keys = {"model": "scripted", "cache": str(script.cache), "server.backoff": 0}
    script.keys["fixed_questions"] = False  # they have tests of their own
    script.words = [
        word
        for k, v in script.keys.items()
        for word in ("--set", f"team.{k}={v}".replace("False", "false"))
    ]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield script
    script.stop()


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing them takes most of a small evaluation's time."""
    monkeypatch.setattr("epcaw_sim.experiments.report._draw", lambda chart, usual: (b"", b""))


@pytest.fixture
def episode(server):
    """`episode(team, simulation, **keys)` plays it against the scripted server."""

    def run(team="llm-epcaw", simulation=None, **keys):
        simulation = simulation or one_order()
        players = make_team(team, server.keys | keys)
        decisions, verdicts = finish(simulation, players)
        return SimpleNamespace(
            team=players,
            decisions=decisions,
            verdicts=verdicts,
            summary=simulation.summary(team),
            plans=[plan for decision in decisions for plan in decision.plans],
            calls=[call for decision in decisions for call in decision.calls],
        )

    return run
