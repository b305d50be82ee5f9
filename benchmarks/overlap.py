"""Times an evaluation of one episode, and one of many, against a mock that is slow to answer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from benchmarks.rows import Tables, parser_for, report
from epcaw_sim.teams.llm.rehearsal import reply_by_lot


class Mock(ThreadingHTTPServer):
    request_queue_size = 256
    seconds, calls = 0.0, 0


class Replying(BaseHTTPRequestHandler):
    server: Mock

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls += 1
        time.sleep(self.server.seconds)
        schema = request["response_format"]["json_schema"]["schema"]
        message = {"content": reply_by_lot(schema, str(request["seed"]))}
        usage = {"prompt_tokens": 1, "completion_tokens": 1}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}], "usage": usage}).encode())

    def log_message(self, *_: object) -> None:
        pass


def evaluation(episodes: int, steps: int, mock: Mock) -> dict[str, float]:
    """Of the whole command, with its estimate and its report."""
    address = {"OPENAI_BASE_URL": f"http://127.0.0.1:{mock.server_port}/v1", "OPENAI_API_KEY": ""}
    words = ["eval", "stockroom", "--teams", "llm-solo", "--episodes", str(episodes)]
    words += ["--set", "team.model=mock", "--set", "team.cache=false", "--set", f"steps={steps}"]
    with tempfile.TemporaryDirectory() as folder:
        mock.calls, began = 0, time.monotonic()
        command = [sys.executable, "-m", "epcaw_sim", *words, "--out", folder]
        done = subprocess.run(command, env=os.environ | address, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"epcaw eval failed.\n{done.stderr}")
        return {"episodes": episodes, "calls": mock.calls, "seconds": time.monotonic() - began}


def tables(episodes: int, steps: int, seconds: float) -> Tables:
    with Mock(("127.0.0.1", 0), Replying) as mock:
        Thread(target=mock.serve_forever, daemon=True).start()
        evaluation(1, steps, mock)  # so that nothing is left to compile
        mock.seconds = seconds
        one, many = (evaluation(count, steps, mock) for count in (1, episodes))
    yield "evaluations", {"one": one, "many": many}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--episodes", type=int, default=32)
    parser.add_argument("--steps", type=int, default=20, help="in an episode")
    parser.add_argument("--seconds", type=float, default=1.0, help="that a reply takes")
    options = parser.parse_args()
    report(tables(options.episodes, options.steps, options.seconds), options.json)


if __name__ == "__main__":
    main()
