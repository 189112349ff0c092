"""A worker process: runs the tasks that arrive on standard input, and answers on standard output.

Messages are pickled, and pass only between a process and the child that it started.
"""

import faulthandler
import os
import pickle
import time
from queue import SimpleQueue
from threading import Event, Lock, Thread

import bioviewer.analysis.parallel.tasks  # noqa: F401 - loaded while the parent is busy with its own start
from bioviewer.analysis.parallel.processes import PATIENCE, Message
from bioviewer.errors import BioviewerError
from bioviewer.video.pulse import pulse

PULSE_SECONDS = 0.2


class Server:
    def __init__(self) -> None:
        self._patience = PATIENCE
        self._tasks: SimpleQueue[tuple[bytes, float]] = SimpleQueue()
        self._busy, self._sending = Event(), Lock()
        # The pipes are moved out of libraries' reach: printing would garble an answer, and on Windows a library
        # cannot load while a thread waits on standard input.
        self._orders, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1):
            os.dup2(self._nowhere, standard)

    def serve(self) -> None:
        for helper in (self._listen, self._report):
            Thread(target=helper, daemon=True).start()
        while True:
            task, self._patience = self._tasks.get()
            pulse.reached(0)
            self._send(Message.REACHED, 0)
            self._postpone_death()
            self._busy.set()
            answer = _attempt(task)
            with self._sending:
                self._busy.clear()
                faulthandler.cancel_dump_traceback_later()
                self._send(*answer)

    def _listen(self) -> None:
        try:
            while True:
                self._tasks.put(pickle.load(self._orders))
        finally:
            os._exit(0)  # The pipe closes however the parent ends.

    def _report(self) -> None:
        reported = 0
        while self._busy.wait():
            time.sleep(PULSE_SECONDS)
            with self._sending:
                if self._busy.is_set() and pulse.beats != reported:
                    reported = pulse.beats
                    self._postpone_death()
                    self._send(Message.REACHED, pulse.frame)

    def _postpone_death(self) -> None:
        # Only this timer still runs if a hang keeps Python's lock and the parent is gone.
        faulthandler.dump_traceback_later(3 * self._patience, exit=True, file=self._nowhere)

    def _send(self, kind: Message, value: object) -> None:
        try:
            pickle.dump((kind, value), self._answers, pickle.HIGHEST_PROTOCOL)
            self._answers.flush()
        except OSError:
            os._exit(0)


def _attempt(task: bytes) -> tuple[Message, object]:
    try:
        return Message.RETURNED, pickle.loads(task)()
    except BioviewerError as error:
        return Message.RAISED, error
    except MemoryError:
        return Message.RAISED, BioviewerError("There is not enough memory.")
    except Exception as error:
        return Message.RAISED, BioviewerError(f"Something went wrong: {error!r}.")


if __name__ == "__main__":
    Server().serve()
