"""Continuous traffic while a test disturbs the cluster, and the proof afterwards that none of it was lost."""

import contextlib
import json
import sys
from pathlib import Path

from .commands import eventually


class Load:
    """`with Load(client, topic) as load:` produces and consumes throughout the block, and judges at its end.

    The topic must exist. Leaders are sampled twice a second; a crashed leader takes a moment to be replaced, hence
    the allowance. `load.report` holds the figures afterwards.
    """

    def __init__(self, client, topic, leaderless_seconds=5):
        self.client, self.topic, self.leaderless_seconds = client, topic, leaderless_seconds
        self.report = None

    def __enter__(self):
        worker = Path(__file__).with_name("load_worker.py")
        settings = json.dumps(self.client.librdkafka_settings())
        with contextlib.ExitStack() as stack:
            self._process = stack.enter_context(
                self.client.host.background(sys.executable, worker, settings, self.topic)
            )
            eventually(lambda: "flowing" in self._process.output().splitlines() or self._process.poll() is not None)
            assert self._process.poll() is None, self._process.output()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        with self._stack:
            if failure:
                return
            self._process.stdin.close()
            assert self._process.wait(600) == 0, self._process.output()
            lines = self._process.output().splitlines()
        report = self.report = json.loads(next(line for line in lines if line.startswith("{")))
        assert not report["lost"], f"acknowledged messages cannot be read: {report}"
        assert not report["unconsumed"], f"the running consumer missed messages: {report}"
        assert not report["failed"], f"messages were not delivered: {report}"
        assert report["leaderless_seconds"] <= self.leaderless_seconds, f"a partition went offline: {report}"
