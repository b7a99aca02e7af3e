"""Arrangements and checks that several scenarios share."""

import contextlib
import re
import uuid
from dataclasses import dataclass, field

from . import lab
from .cluster import crashes, is_ready
from .commands import eventually, repeating
from .kube import PORT_FORWARD
from .load import Load


def assert_reaches_every_broker(client, addresses, topic=None):
    """The client is handed these addresses, and produces to and consumes from each broker.

    `topic` is one from create_spread_topic(), made since the last restart.
    """

    def handed():
        brokers = client.metadata().brokers
        assert brokers == addresses, f"{client.bootstrap} hands out {brokers}, not {addresses}"
        return True

    eventually(handed, timeout=90)
    leaders = client.round_trip(topic or client.create_spread_topic(len(addresses)))
    assert leaders == set(addresses), f"only brokers {leaders} lead a partition"


def assert_java_round_trip(client, topic):
    """Kafka's Java client produces to the topic, and reads every partition of it."""
    message = f"java-{uuid.uuid4().hex}"
    client.tool("console-producer", "--topic", topic, input=message + "\n")
    count = sum(int(line.rpartition(":")[2]) for line in client.tool("get-offsets", "--topic", topic).split())
    read = client.tool("console-consumer", "--topic", topic, "--from-beginning", "--max-messages", count)
    assert message in read.splitlines(), f"{message} is not among:\n{read}"


def assert_refused(client, cause):
    """kcat is turned away, for a cause that matches this pattern."""

    def refused():
        result = client.kcat("-L", "-m", 2, check=False)
        assert result.returncode != 0, f"{client.bootstrap} let the client in"
        assert re.search(cause, result.stderr), result.stderr
        return True

    eventually(refused, timeout=60)


@dataclass
class Seen:
    restarted: list = field(default_factory=list)  # a pod's name for each new pod or new Kafka process, in order
    most_brokers_down: int = 0  # at one time, of those that there were at the start


@contextlib.contextmanager
def watching(cluster):
    """Yields what is seen of the cluster's pods, which is complete once the block has ended."""
    seen, lives, brokers = Seen(), {}, set(cluster.pods("broker"))

    def sample():
        pods = cluster.pods()
        for name, pod in pods.items():
            life = pod["metadata"]["uid"], crashes(pod)
            if lives.get(name, life) != life:
                seen.restarted.append(name)
            lives[name] = life
        down = sum(name not in pods or not is_ready(pods[name]) for name in brokers)
        seen.most_brokers_down = max(seen.most_brokers_down, down)

    sample()
    with repeating(sample, 0.5):
        yield seen
    sample()


@contextlib.contextmanager
def under_load(cluster, client, topic="orders"):
    with Load(client, topic), watching(cluster) as seen:
        yield seen


@contextlib.contextmanager
def broker_down(cluster, broker):
    """Stops a broker, and leaves its next pod no node to go to."""
    name = cluster.broker(broker)
    with lab.cordoned(*lab.NODES):
        cluster.namespace.kubectl("delete", "pod", name)
        eventually(lambda: cluster.pods()[name]["status"]["phase"] == "Pending")
        yield


@contextlib.contextmanager
def _kept_forward(namespace, pod, ports):
    """kubectl gives up its port when one connection through it is reset, so it is started again, as a user would."""
    with contextlib.ExitStack() as stack:
        processes = []

        def keep():
            if not processes or processes[-1].poll() is not None:
                command = ("kubectl", "--namespace", namespace.name, "port-forward", pod, ports)
                processes.append(stack.enter_context(lab.outside.background(*command)))

        keep()
        with repeating(keep, 0.1):
            eventually(lambda: PORT_FORWARD.search(processes[-1].output()), timeout=60)
            yield


@contextlib.contextmanager
def forwarded(cluster, listener, brokers):
    """Runs kubectl port-forward on the outside host, for these brokers of a localhost listener."""
    spec = next(item for item in cluster.get()["spec"]["listeners"] if item["name"] == listener)
    with contextlib.ExitStack() as stack:
        for broker in brokers:
            ports = f"{spec['basePort'] + broker}:{spec['port']}"
            stack.enter_context(_kept_forward(cluster.namespace, cluster.broker(broker), ports))
        yield
