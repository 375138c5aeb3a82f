"""The one JVM of this process, and the Py4J connection to it."""

from __future__ import annotations

import atexit
import json
import logging
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from py4j.java_gateway import GatewayParameters, JavaGateway, JavaObject
from py4j.protocol import Py4JError, Py4JJavaError

from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.gateway import class_archive, java

_PORT_LINE = "hudijoin-port "


def call(method: str, *arguments: object) -> Any:
    """Calls a method of Gateway.java, as `Handle.call` does. The first call starts the JVM."""
    jvm = Jvm.shared()
    return Handle(jvm, jvm.entry).call(method, *arguments)


@dataclass(frozen=True)
class Handle:
    """An object of the Java package `gateway`."""

    jvm: Jvm
    target: Any

    def call(self, method: str, *arguments: object) -> Any:
        """Gives what the method's JSON stands for, a plain value, or the handle of an object."""
        with self.jvm.calling():
            answer = getattr(self.target, method)(*arguments)
        if isinstance(answer, JavaObject):
            return Handle(self.jvm, answer)
        return json.loads(answer) if isinstance(answer, str) else answer


class Jvm:
    """The JVM ends when its standard input closes, so it cannot outlive this process."""

    _lock: ClassVar[threading.Lock] = threading.Lock()
    _shared: ClassVar[Jvm | None] = None

    @classmethod
    def shared(cls) -> Jvm:
        with cls._lock:
            if cls._shared is None or cls._shared._process.poll() is not None:
                cls._shared = Jvm()
            return cls._shared

    def __init__(self) -> None:
        java.require_flink()
        # Libraries unpack themselves there, and the JVM ends too abruptly to clear them away.
        scratch = tempfile.mkdtemp(prefix="hudijoin-jvm-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        command = java.command(scratch, class_archive.option(scratch))
        atexit.register(class_archive.make_later, scratch)
        # At debug level Py4J logs every call, passwords and its token included.
        logging.getLogger("py4j").setLevel(logging.CRITICAL)
        # And it prints a trace through the root logger when the JVM dies.
        logging.getLogger().addFilter(lambda record: "py4j" not in Path(record.pathname).parts)
        token = secrets.token_hex(32)
        with tempfile.NamedTemporaryFile(prefix="hudijoin-", suffix=".log", delete=False) as log:
            self.log_path = Path(log.name)
            atexit.register(self._remove_empty_log)
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
                # Java 17 takes the encoding of file names from the locale.
                env={**os.environ, "LC_ALL": "C.UTF-8"},
                # Ctrl-C is for Python, which then has the JVM save and stop.
                start_new_session=True,
            )
        parameters = GatewayParameters(
            address="127.0.0.1", port=self._handshake(token), auth_token=token
        )
        self.entry: Any = JavaGateway(gateway_parameters=parameters).entry_point

    def _handshake(self, token: str) -> int:
        assert self._process.stdout is not None
        with suppress(BrokenPipeError):
            print(token, self.log_path, sep="\n", file=self._process.stdin, flush=True)
        said = []
        with self._process.stdout as lines:
            for line in lines:
                if line.startswith(_PORT_LINE):
                    return int(line.removeprefix(_PORT_LINE))
                said.append(line)
        self._process.wait()
        said += self.log_path.read_text(errors="replace").splitlines()
        raise Error(
            f"{java.find()} did not start: {' '.join(line.strip() for line in said[:2])}",
            f"use {java.NEEDED}, and check HUDIJOIN_JAVA_OPTIONS. The log is {self.log_path}.",
        )

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Turns what goes wrong in Java into an `Error`."""
        try:
            yield
        except Py4JJavaError as error:
            raise self._explain(error.java_exception) from None
        except AttributeError as error:
            # Py4J 0.10.9.9 fails in its own handler of Ctrl-C, for lack of `shutdown_socket`.
            if isinstance(error.__context__, KeyboardInterrupt):
                raise error.__context__ from None
            raise
        except (Py4JError, ConnectionError):
            raise Error(
                f"The JVM has ended, perhaps for lack of memory. Its log is {self.log_path}.",
                "submit the job again; it resumes from its last checkpoint. "
                "For a larger heap, set HUDIJOIN_JAVA_OPTIONS=-Xmx8g.",
            ) from None

    def _explain(self, thrown: Any) -> Error:
        answer = Handle(self, self.entry).call("explain", thrown)
        failure, kind = answer["failure"], CatchUpTimeout if answer["timeout"] else Error
        cause = failure["cause"] and failure["cause"].lower()
        return kind(failure["message"], cause=cause, tables=failure["tables"])

    def _remove_empty_log(self) -> None:
        """A monitor may run `status` every minute."""
        with suppress(OSError):
            if not self.log_path.stat().st_size:
                self.log_path.unlink()
