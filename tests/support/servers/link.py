"""A network link to a server on loopback, which a test can slow down or point elsewhere."""

import socket
import socketserver
import threading
import time
from contextlib import suppress

_BLOCK_BYTES = 4096


class Link(socketserver.ThreadingTCPServer):
    """`bytes_a_second` holds for each connection. At 0 it passes nothing, yet closes nothing."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self.bytes_a_second = float("inf")
        self.target_port = port

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        with socket.create_connection(("127.0.0.1", self.target_port)) as server:
            threading.Thread(target=self._carry, args=(request, server), daemon=True).start()
            self._carry(server, request)

    def _carry(self, source, target):
        with suppress(OSError):
            while block := source.recv(_BLOCK_BYTES):
                if rate := self.bytes_a_second:
                    time.sleep(len(block) / rate)
                    target.sendall(block)
            target.shutdown(socket.SHUT_WR)
