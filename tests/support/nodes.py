"""A real anvil on loopback, and a proxy in front of it that misbehaves on request."""

import contextlib
import json
import re
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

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
def proxy(upstream, meddle=lambda request, forward: forward()):
    """Yields its URL and the requests so far. `meddle` gives an answer, or an HTTP status."""
    requests = []
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append(request := json.loads(body))

            def forward():
                sent = urllib.request.Request(upstream, body, {"Content-Type": "application/json"})
                with direct.open(sent) as answer:
                    return json.load(answer)

            answer = meddle(request, forward)
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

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
