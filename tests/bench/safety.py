"""From asking for a restart to the eviction, with a real Kafka of many partitions to check first."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path

from api import path
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from figures import Bench, show, show_memory, timed
from harness.commands import eventually, run
from jvm import kafka, script
from plane import Plane, control_plane, kafka_cluster, pod

NAMESPACE, BROKER, BOOTSTRAP = "default", "events-broker-0", "localhost:9095"
# Two, as Kafka keeps a file open for each partition.
ADDRESSES = {BROKER: "127.0.0.1", "events-broker-1": "127.0.0.2"}
PARTITIONS_PER_TOPIC = 20
SPEC = {
    "brokers": {"replicas": len(ADDRESSES)},
    "controllers": {"replicas": 1, "combined": True},
    "config": {"log.index.size.max.bytes": 1024},
    "listeners": [{"name": "laptop", "type": "localhost", "port": 9095, "basePort": 9095}],
}


def create_topics(count: int) -> None:
    patience = "-Xtopic.metadata.propagation.max.ms=300000"
    admin = AdminClient({"bootstrap.servers": BOOTSTRAP, "socket.timeout.ms": 300_000})
    for first in range(0, count, 100):
        topics = [NewTopic(f"topic-{n}", PARTITIONS_PER_TOPIC, 1) for n in range(first, min(first + 100, count))]
        for created in admin.create_topics(topics).values():
            created.result()
    # A broker makes its logs in order, so once the last topic takes messages both are idle.
    for partition in range(PARTITIONS_PER_TOPIC):
        run(
            "kcat",
            "-P",
            "-b",
            BOOTSTRAP,
            "-t",
            f"topic-{count - 1}",
            "-p",
            partition,
            patience,
            input="x\n",
            timeout=600,
        )


def restart(plane: Plane, properties: str) -> float:
    """Only the pod object is replaced. Kafka runs on."""
    api, url = plane.api, path(NAMESPACE, "pods", BROKER)

    def at_rest() -> bool:
        status = api.call("GET", path(NAMESPACE, "kafkaclusters", "events"))["status"]
        conditions = {condition["type"]: condition["status"] for condition in status["conditions"]}
        assert (conditions["Ready"], conditions["Progressing"]) == ("True", "False"), json.dumps(status)
        return True

    def ask() -> None:
        api.call("PATCH", url, {"metadata": {"annotations": {"kafka.herald.dev/restart": "now"}}})
        next(event for event in events if "deletionTimestamp" in event["object"]["metadata"])

    api.hang_up()
    eventually(at_rest)
    time.sleep(3)  # the operator may reuse what Kafka told it in the last two seconds
    old = api.call("GET", url)
    with api.watch(path(NAMESPACE, "pods")) as events:
        took = timed(ask)
    api.call("DELETE", f"{url}?gracePeriodSeconds=0")
    metadata = {key: old["metadata"][key] for key in ("labels", "annotations")}
    api.call("POST", path(NAMESPACE, "pods"), pod(BROKER, old["spec"]["nodeName"], metadata))
    plane.report_running(NAMESPACE, BROKER, properties)
    eventually(at_rest)
    return took


@contextlib.contextmanager
def broker(plane: Plane, name: str, number: int) -> Iterator[str]:
    """Runs Kafka on what the pod's sidecar renders, moved to an address and folders of its own."""
    api = plane.api
    labels = eventually(lambda: api.call("GET", path(NAMESPACE, "pods", name)))["metadata"]["labels"]
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = f"/api/v1/namespaces/{NAMESPACE}/persistentvolumeclaims"
    api.call("POST", claims, {"metadata": {"name": f"data-{name}", "labels": labels}, "spec": claim})
    options: Path = eventually(lambda: next(plane.rendered(NAMESPACE, name).parent.glob("format-options"), None))
    folder = options.parent
    hosts = (f"{ip} {host}.events-broker.{NAMESPACE}.svc.cluster.local\n" for host, ip in ADDRESSES.items())
    (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(hosts))
    properties = (folder / "server.properties").read_text()
    moved = properties.replace("=/herald/", f"={folder}/").replace("://:", f"://{ADDRESSES[name]}:")
    moved = moved.replace("127.0.0.1:9095", f"127.0.0.1:{9095 + number}") + f"log.dirs={folder}/data\n"
    (folder / "moved").write_text(moved)
    with kafka(folder / "moved", options.read_text().split(), f"-Xmx2g -Djdk.net.hosts.file={folder}/hosts"):
        plane.report_running(NAMESPACE, name, properties, ADDRESSES[name])
        yield properties


def measure(bench: Bench) -> None:
    topics = bench.sized(20_000 // PARTITIONS_PER_TOPIC)
    partitions = topics * PARTITIONS_PER_TOPIC

    def describe() -> None:
        assert run(script("topics"), "--bootstrap-server", BOOTSTRAP, "--describe").count("Leader: ") == partitions

    with control_plane() as plane, plane.operator() as operator, contextlib.ExitStack() as stack:
        stack.enter_context(plane.making_pods(NAMESPACE))
        plane.api.call("POST", path(NAMESPACE, "kafkaclusters"), kafka_cluster("events", SPEC))
        properties, _ = (stack.enter_context(broker(plane, name, n)) for n, name in enumerate(ADDRESSES))
        create_topics(topics)
        herald, baseline = bench.in_turns(lambda: restart(plane, properties), lambda: timed(describe))
        show(f"Safety check, {partitions} partitions", "s", herald, baseline, "0.25x")
        show_memory("Operator after it", operator.pid, "")
