"""solc for many compilations in a row. npm's stays loaded between them, as it is slow to start."""

import contextlib
import json
import subprocess
import tempfile
import threading
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

from referee.chain.cache import cache_folder, write_atomically
from referee.chain.errors import BuildError
from referee.chain.solc.compiler import digest
from referee.chain.solc.toolchain import solc_executable

_SERVER = Path(__file__).with_name("solc_server.js")
# The heap of npm's solc only grows.
_USES = 100


class CompilerStopped(BuildError):
    """solc gave no answer. That says nothing about the sources."""


class SolcPool:
    """Threads may share it. It has as many processes as they have needed at once."""

    def __init__(self, version: str) -> None:
        self._version = version
        self._lock = threading.Lock()
        self._uses: dict[subprocess.Popen[bytes], int] = {}
        self._idle: list[subprocess.Popen[bytes]] = []
        self._closed = False
        # In an empty folder, solc finds no file of its own.
        self._folder = tempfile.TemporaryDirectory(prefix="referee-")

    def compile(self, request: dict[str, Any]) -> dict[str, Any]:
        """solc's standard output, cached by content. `errors` holds no warnings."""
        entry = cache_folder("rebuilds") / digest([self._version, request])
        with contextlib.suppress(OSError, zlib.error):
            return dict(json.loads(zlib.decompress(entry.read_bytes())))
        output = self._ask(json.dumps(request).encode() + b"\n")
        output["errors"] = [e for e in output.get("errors", ()) if e["severity"] == "error"]
        write_atomically(entry, zlib.compress(json.dumps(output).encode()))
        return output

    def close(self) -> None:
        """Compilations in progress end with CompilerStopped."""
        with self._lock:
            self._closed = True
            for process in self._uses:
                process.kill()
            idle, self._idle = self._idle, []
        for process in idle:
            self._retire(process)
        self._folder.cleanup()

    @cached_property
    def _solc(self) -> Path:
        return solc_executable(self._version)

    @property
    def _stays_loaded(self) -> bool:
        return self._solc.suffix == ".cjs"

    def _ask(self, question: bytes) -> dict[str, Any]:
        process = self._take()
        assert process.stdin and process.stdout
        try:
            if self._stays_loaded:
                process.stdin.write(question)
                process.stdin.flush()
                answer = process.stdout.readline()
            else:
                answer, _ = process.communicate(question)
            output = dict(json.loads(answer))
        except (OSError, ValueError) as error:
            self._retire(process)
            raise CompilerStopped(f"solc {self._version} stopped without an answer.") from error
        with self._lock:
            self._uses[process] += 1
            if self._stays_loaded and self._uses[process] < _USES and not self._closed:
                self._idle.append(process)
                return output
        self._retire(process)
        return output

    def _take(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise CompilerStopped(f"solc {self._version} was stopped.")
            if self._idle:
                return self._idle.pop()
            command = [str(self._solc), "--standard-json"]
            if self._stays_loaded:
                command = ["node", "--eval", _SERVER.read_text("utf-8"), str(self._solc)]
            process = subprocess.Popen(
                command,
                cwd=self._folder.name,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Ctrl-C is the parent's to handle.
                start_new_session=True,
            )
            self._uses[process] = 0
            return process

    def _retire(self, process: "subprocess.Popen[bytes]") -> None:
        with self._lock:
            del self._uses[process]
        with contextlib.suppress(OSError), process:
            process.kill()
