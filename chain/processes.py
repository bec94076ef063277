"""What every worker process does first."""

import multiprocessing
import os
import signal
import threading


def become_worker() -> None:
    """Leave Ctrl-C to the parent, which asks for a stop, and end when the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
