"""load_worker.py SETTINGS TOPIC: produces and consumes until its input closes, then prints a report. See load.py."""

import collections
import contextlib
import json
import select
import sys
import threading
import time
import uuid

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition


class Worker:
    def __init__(self, settings, topic):
        settings = {"reconnect.backoff.max.ms": 1000, "topic.metadata.refresh.interval.ms": 5000} | settings
        self.producer = Producer(settings | {"enable.idempotence": True, "acks": "all", "message.timeout.ms": 180_000})
        reading = {"group.id": "unused", "enable.auto.commit": False}
        self.consumer = Consumer(settings | reading | {"auto.offset.reset": "earliest"})
        self.topic = topic
        self.partitions = set(self.producer.list_topics(topic, timeout=60).topics[topic].partitions)
        self.acknowledged, self.failed = set(), collections.Counter()
        self.slowest = self.leaderless = 0.0

    def delivered(self, error, message):
        if error:
            self.failed[error.name()] += 1
        else:
            self.acknowledged.add(message.value())
            self.slowest = max(self.slowest, message.latency() or 0)

    def watch_leaders(self, stop):
        since = {}
        while not stop.wait(0.5):
            with contextlib.suppress(KafkaException):  # the broker that was asked is restarting
                partitions = self.producer.list_topics(self.topic, timeout=2).topics[self.topic].partitions
                now = time.monotonic()
                since = {n: since.get(n, now) for n, p in partitions.items() if p.leader < 0 and len(p.replicas) >= 3}
                self.leaderless = max([self.leaderless, *(now - start for start in since.values())])

    def rewind(self):
        self.consumer.unassign()
        self.consumer.assign([TopicPartition(self.topic, number, OFFSET_BEGINNING) for number in self.partitions])

    def read(self, seconds):
        return {message.value() for message in self.consumer.consume(10_000, seconds) if not message.error()}

    def missing(self, seen):
        """How many acknowledged messages are still unseen once a minute has brought nothing new."""
        deadline = time.monotonic() + 60
        while self.acknowledged - seen and time.monotonic() < deadline:
            if fresh := self.read(0.2) - seen:
                seen |= fresh
                deadline = time.monotonic() + 60
        return len(self.acknowledged - seen)

    def run(self):
        stop, consumed, flowing = threading.Event(), set(), False
        threading.Thread(target=self.watch_leaders, args=[stop], daemon=True).start()
        self.rewind()
        while not select.select([sys.stdin], [], [], 0.2)[0]:
            for number in self.partitions:
                self.producer.produce(self.topic, uuid.uuid4().hex, partition=number, on_delivery=self.delivered)
            self.producer.poll(0)
            consumed |= self.read(0)
            if not flowing and consumed & self.acknowledged:
                flowing = True
                print("flowing", flush=True)
        self.producer.flush()
        stop.set()
        unconsumed = self.missing(consumed)
        self.rewind()
        return {
            "acknowledged": len(self.acknowledged),
            "failed": self.failed,
            "unconsumed": unconsumed,
            "lost": self.missing(set()),
            "slowest_seconds": round(self.slowest, 1),
            "leaderless_seconds": round(self.leaderless, 1),
        }


if __name__ == "__main__":
    print(json.dumps(Worker(json.loads(sys.argv[1]), sys.argv[2]).run()), flush=True)
