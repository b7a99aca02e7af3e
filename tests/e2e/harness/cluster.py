"""A KafkaCluster under test."""

from .clients import Client
from .commands import eventually
from .lab import outside

SMALL = {"jvmOptions": "-Xms64m -Xmx256m", "resources": {"requests": {"cpu": "50m", "memory": "256Mi"}}}


def is_ready(pod):
    conditions = {condition["type"]: condition["status"] for condition in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


def crashes(pod):
    """How often Kafka has been started again within this pod."""
    return sum(c["restartCount"] for c in pod["status"].get("containerStatuses", []) if c["name"] == "kafka")


class Cluster:
    def __init__(self, namespace, name="events"):
        self.namespace = namespace
        self.name = name

    def manifest(self, spec):
        """The spec with small JVMs, unless it sizes them itself."""
        if "existing" not in spec:
            roles = ["brokers"] if spec.get("controllers", {}).get("combined") else ["brokers", "controllers"]
            spec = spec | {role: SMALL | spec.get(role, {}) for role in roles}
        metadata = {"name": self.name}
        return {"apiVersion": "kafka.herald.dev/v1", "kind": "KafkaCluster", "metadata": metadata, "spec": spec}

    def apply(self, spec):
        self.namespace.apply(self.manifest(spec))
        return self

    def patch(self, spec):
        self.namespace.patch("kafkacluster", self.name, {"spec": spec})
        return self

    def reset(self, spec):
        """Puts the whole spec back, whatever was patched into it."""
        replacement = {"op": "replace", "path": "/spec", "value": self.manifest(spec)["spec"]}
        self.namespace.patch("kafkacluster", self.name, [replacement])
        return self

    def annotate(self, name, value):
        """Sets one of Herald's annotations, or with None removes it."""
        annotations = {f"kafka.herald.dev/{name}": value}
        self.namespace.patch("kafkacluster", self.name, {"metadata": {"annotations": annotations}})
        return self

    def scale(self, replicas):
        self.namespace.kubectl("scale", "kafkacluster", self.name, "--replicas", replicas)
        return self

    def delete(self):
        self.namespace.kubectl("delete", "kafkacluster", self.name)
        eventually(lambda: not self.pods())

    def get(self):
        found = self.namespace.get("kafkacluster", self.name)
        assert found, f"there is no KafkaCluster {self.name}"
        return found

    def status(self):
        return self.get().get("status", {})

    def conditions(self):
        """By type, those that describe the current spec."""
        found = self.get()
        conditions = found.get("status", {}).get("conditions", [])
        return {c["type"]: c for c in conditions if c.get("observedGeneration") == found["metadata"]["generation"]}

    def wait(self, timeout=360, **wanted):
        """Waits for conditions, such as Ready=False. By default, until the cluster is ready and at rest."""
        wanted = wanted or {"Ready": True, "Progressing": False}

        def reached():
            conditions = self.conditions()
            for kind, status in wanted.items():
                assert conditions.get(kind, {}).get("status") == str(status), f"{kind} is not {status}: {conditions}"
            return self

        return eventually(reached, timeout)

    def wait_for_reason(self, kind, reason, saying="", timeout=180):
        """Waits for a condition to give this reason, and a message that holds this text. Returns the message."""

        def reached():
            condition = self.conditions()[kind]
            assert condition["reason"] == reason and saying in condition["message"], condition
            return condition

        return eventually(reached, timeout)["message"]

    def listener(self, name):
        return {listener["name"]: listener for listener in self.status()["listeners"]}[name]

    def bootstrap(self, listener):
        return eventually(lambda: self.listener(listener)["bootstrapServers"])

    def advertised(self, listener):
        """By broker id, the address that status says it advertises."""
        return {broker["id"]: broker.get("advertised") for broker in self.listener(listener)["brokers"]}

    def wait_for_address(self, listener, broker, address):
        """A change outside the spec has no generation, so wait() alone could read the status from before it."""

        def reached():
            advertised = self.advertised(listener)
            assert advertised[broker] == address, f"broker {broker} does not advertise {address}: {advertised}"
            return self

        return eventually(reached, 360).wait()

    def authority(self):
        return self.namespace.secret(f"{self.name}-ca")["ca.crt"]

    def client(self, listener, host=outside, **security):
        return Client(self.bootstrap(listener), host, **security)

    def pods(self, role=None):
        labels = f"kafka.herald.dev/cluster={self.name}" + (f",kafka.herald.dev/role={role}" if role else "")
        return {pod["metadata"]["name"]: pod for pod in self.namespace.get("pods", labels=labels)}

    def pod_uids(self, role=None):
        return {name: pod["metadata"]["uid"] for name, pod in self.pods(role).items()}

    def replaced_since(self, uids):
        """The names of the pods in an earlier pod_uids() that have since been replaced or removed."""
        now = self.pod_uids()
        return {name for name, uid in uids.items() if now.get(name) != uid}

    def broker(self, number):
        return f"{self.name}-broker-{number}"

    def node_of(self, broker):
        return self.pods()[self.broker(broker)]["spec"]["nodeName"]

    def ready_pods(self, role=None):
        return {name: pod["metadata"]["uid"] for name, pod in self.pods(role).items() if is_ready(pod)}

    def wait_for_new_pods(self, uids, *names):
        """Waits until the named pods of an earlier pod_uids(), or else all of them, have ready successors."""

        def replaced():
            ready = self.ready_pods()
            waiting = [name for name in names or uids if ready.get(name) in (None, uids[name])]
            assert not waiting, f"no new pod is ready for {waiting}"
            return self

        return eventually(replaced, 480)

    def ask_for_restart(self, *pods):
        self.namespace.kubectl("annotate", "pod", *pods, "kafka.herald.dev/restart=now")
        return self

    def events(self, reason=None):
        fields = f"involvedObject.kind=KafkaCluster,involvedObject.name={self.name}"
        return self.namespace.get("events", fields=fields + (f",reason={reason}" if reason else ""))
