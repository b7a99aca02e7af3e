"""A KafkaCluster under test."""

from .clients import Client
from .commands import eventually
from .lab import outside

SMALL = {"jvmOptions": "-Xms64m -Xmx256m", "resources": {"requests": {"cpu": "50m", "memory": "256Mi"}}}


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

    def listener(self, name):
        return {listener["name"]: listener for listener in self.status()["listeners"]}[name]

    def bootstrap(self, listener):
        return eventually(lambda: self.listener(listener)["bootstrapServers"])

    def advertised(self, listener):
        """By broker id, the address that status says it advertises."""
        return {broker["id"]: broker.get("advertised") for broker in self.listener(listener)["brokers"]}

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

    def events(self, reason=None):
        fields = f"involvedObject.kind=KafkaCluster,involvedObject.name={self.name}"
        return self.namespace.get("events", fields=fields + (f",reason={reason}" if reason else ""))
