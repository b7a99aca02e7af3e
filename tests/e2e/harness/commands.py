"""Running commands, and waiting on conditions."""

import contextlib
import shlex
import subprocess
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def run(*command, input="", check=True, timeout=180):
    """Returns the standard output of a command that must succeed; with check=False, the finished process."""
    command = [str(word) for word in command]
    result = subprocess.run(command, input=input, capture_output=True, text=True, timeout=timeout)
    if not check:
        return result
    assert result.returncode == 0, f"{shlex.join(command)} exited {result.returncode}\n{result.stdout}{result.stderr}"
    return result.stdout


@contextlib.contextmanager
def background(*command):
    """Yields a running process, whose output() is what it has printed so far. Ends it afterwards."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=log, stderr=log)
        process.output = Path(log.name).read_text
        with process:
            try:
                yield process
            finally:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(30)
                process.kill()


@contextlib.contextmanager
def repeating(action, interval):
    """Calls action() again and again in the background. A failed assertion only ends that call."""
    stop = threading.Event()

    def repeat():
        while not stop.wait(interval):
            with contextlib.suppress(AssertionError):  # an object went away, or the API server did
                action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def eventually(condition, timeout=180, interval=0.3):
    """Returns condition()'s first true value. A failed assertion or a missing key means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if value := condition():
                return value
            raise AssertionError(f"{condition.__qualname__} returned {value!r}")
        except (AssertionError, LookupError) as error:
            if time.monotonic() > deadline:
                raise AssertionError(f"still after {timeout} s: {error}") from error
        time.sleep(interval)


def holds(condition, seconds, interval=0.3):
    """Asserts that condition() stays true, for promises that something does not happen."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition(), f"{condition.__qualname__} stopped holding"
        time.sleep(interval)
