"""Worker processes, for steps that hold the GIL. Run as a script, this module is the worker.

Unlike Beam's own, they are missed at once when they die, and they end when their parent does.
Unlike those of `multiprocessing`, they never run the user's main script again.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.jobs import CORES

THREAD_LIMITS = [
    "BLIS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]
LOG_TAIL_BYTES = 2000


class WorkerProcess:
    """Calls one function at a time. The pickles never leave the pipes between the two."""

    def __init__(self, *, show_log: bool = False) -> None:
        self._log = None if show_log else tempfile.TemporaryFile()  # noqa: SIM115
        # Libraries that this program has chosen not to load, for a quicker start.
        hidden = [name for name, module in list(sys.modules.items()) if module is None]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *hidden],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={
                **os.environ,
                **dict.fromkeys(THREAD_LIMITS, "1"),
                "PYTHONPATH": os.pathsep.join(os.path.abspath(path) for path in sys.path),
            },
        )

    def call(self, function: Callable[[], Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        request = pickle.dumps(function)
        try:
            _send(self._process.stdin, request)
            reply = _receive(self._process.stdout)
        except (OSError, EOFError):
            raise CompoundryError(self._death_notice()) from None
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def _death_notice(self) -> str:
        code = self._process.wait()
        resume = "Run the same command again to resume"
        if code < 0:
            return (
                f"A worker process was killed ({signal.Signals(-code).name}). {resume}. If memory "
                "ran out, use fewer workers: add `-- --direct_num_workers=1`."
            )
        last_words = b""
        if self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
            last_words = self._log.read()
        return (
            f"A worker process ended with code {code}. {resume}.\n"
            + last_words.decode(errors="replace")
        ).strip()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            if stream:
                with suppress(OSError):
                    stream.close()


def _send(stream: IO[bytes], data: bytes) -> None:
    stream.write(len(data).to_bytes(8) + data)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(stream.read(8))
    data = stream.read(size)
    if not size or len(data) < size:
        raise EOFError
    return data


def _answer(request: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(request)(), None))
    except CompoundryError as error:
        return pickle.dumps((None, CompoundryError(str(error))))
    except OSError as error:
        return pickle.dumps((None, OSError(str(error))))
    except Exception:
        return pickle.dumps((None, RuntimeError(f"In a worker process:\n{traceback.format_exc()}")))


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes however the parent ends, and this thread sees it even during a call.
        with suppress(OSError, EOFError):
            while True:
                requests.put(_receive(incoming))
        os._exit(0)

    CORES.set(1)
    sys.modules.update(dict.fromkeys(sys.argv[1:]))  # type: ignore[arg-type]
    threading.Thread(target=listen, daemon=True).start()
    while True:
        _send(replies, _answer(requests.get()))


if __name__ == "__main__":
    _serve()
