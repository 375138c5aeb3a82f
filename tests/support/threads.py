"""Work that goes on beside a test."""

import threading
from contextlib import contextmanager


@contextmanager
def in_background(work):
    """Runs `work(stop)` in a thread, which must last until the block ends and sets that event."""
    stop = threading.Event()
    thread = threading.Thread(target=work, args=[stop])
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()
