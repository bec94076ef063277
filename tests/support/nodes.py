"""A real anvil on loopback, and a proxy in front of it that misbehaves on request."""

import contextlib
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from requests import Session

from referee.chain.rpc.endpoint import Endpoint
from referee.chain.rpc.node import Node
from referee.chain.solc.toolchain import foundry_executable


class Anvil:
    def __init__(self, folder, *options):
        # Without this it writes each old state to disk, which is slow.
        options = ("--prune-history=2000", *options)
        self.process = subprocess.Popen(
            [
                foundry_executable("anvil"),
                "--host=127.0.0.1",
                "--port=0",
                f"--cache-path={folder}",
                *options,
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        lines = (re.match(r"Listening on (\S+)", line) for line in self.process.stdout)
        self.url = f"http://{next(filter(None, lines))[1]}"
        # It logs each request, and would stall on a full pipe.
        threading.Thread(target=self.process.stdout.read, daemon=True).start()
        self.node = Node(Endpoint(self.url), writable=True)
        self.ask = self.node.ask

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def proxy(upstream, meddle=lambda request, forward: forward(), batches=lambda batch: None):
    """Yields its URL and the requests so far, with those of a batch one by one.

    `meddle` gives an answer, an HTTP status, or a status and a body. `batches` may give one too.
    """
    requests, session = [], Session()
    session.trust_env = False

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if isinstance(body, list) and (refused := batches(body)) is not None:
                answer = refused
            elif isinstance(body, list):
                answers = [self.answer(each) for each in body]
                failures = (each for each in answers if not isinstance(each, dict))
                answer = next(failures, answers)
            else:
                answer = self.answer(body)
            status, answer = (answer, "") if isinstance(answer, int) else (200, answer)
            status, answer = answer if isinstance(answer, tuple) else (status, answer)
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        def answer(self, request):
            def forward():
                return session.post(upstream, json=request).json()

            requests.append(request)
            answer = meddle(request, forward)
            return answer | {"id": request["id"]} if isinstance(answer, dict) else answer

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def refusal(message, code=-32000):
    return {"jsonrpc": "2.0", "id": 0, "error": {"code": code, "message": message}}
