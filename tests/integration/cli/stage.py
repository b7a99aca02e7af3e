"""The operator on a real API server, inside a network namespace, so that whatever it dials stays in the test."""

import contextlib
import http.client
import json
import subprocess

from programs import CHART, HERALD, PATIENCE_SECONDS, ROOT, Kubernetes, wait_until

GROUPS = {"statefulsets": "apis/apps/v1", "kafkaclusters": "apis/kafka.herald.dev/v1", "nodes": "api/v1"}


class Stage(Kubernetes):
    def __init__(self, host, kubeconfig):
        super().__init__(kubeconfig)
        self.host = host
        self.port = int(self.address.rpartition(":")[2])
        self.namespace = "default"

    def kubectl(self, *arguments, **options):
        flags = ("--kubeconfig", self.kubeconfig, "--cache-dir", self.kubeconfig.parent / "cache")
        return self.host.run("kubectl", *flags, "--namespace", self.namespace, *arguments, **options)

    def herald(self, *arguments, **options):
        flags = ("--kubeconfig", self.kubeconfig, "--namespace", self.namespace)
        return self.host.run(HERALD, *arguments, *flags, **options)

    def plan(self, *manifests, **options):
        text = "\n---\n".join(json.dumps(manifest) for manifest in manifests)
        return json.loads(self.herald("plan", "-f", "-", "-o", "json", input=text, **options).stdout)

    def apply(self, *manifests):
        self.kubectl("apply", "-f", "-", input=json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}))

    def call(self, method, path, body=None):
        """`path` is "pods", "pods/NAME" or "pods/NAME/status". None if there is no such object."""
        plural = path.partition("/")[0]
        scope = "" if plural == "nodes" else f"namespaces/{self.namespace}/"
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content}
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)) as connection:
            connection.sock = self.tls.wrap_socket(
                self.host.connect("127.0.0.1", self.port), server_hostname="localhost"
            )
            connection.request(
                method, f"/{GROUPS.get(plural, 'api/v1')}/{scope}{path}", body and json.dumps(body), headers
            )
            response = connection.getresponse()
            reply = json.loads(response.read())
        assert response.status < 300 or response.status == 404, reply
        return None if response.status == 404 else reply

    def get(self, path):
        return self.call("GET", path)

    def enter(self, namespace):
        self.kubectl("create", "namespace", namespace)
        self.namespace = namespace

    def set_node(self, name, address):
        if not self.get(f"nodes/{name}"):
            self.call("POST", "nodes", {"metadata": {"name": name}})
        addresses = [{"type": "InternalIP", "address": address}]
        self.call("PATCH", f"nodes/{name}/status", {"status": {"addresses": addresses}})

    def conditions(self, name):
        """By type, those that describe the current spec."""
        cluster = self.get(f"kafkaclusters/{name}")
        found = cluster.get("status", {}).get("conditions", [])
        return {c["type"]: c for c in found if c["observedGeneration"] == cluster["metadata"]["generation"]}

    def kubeconfig_of(self, account, namespace):
        config = json.loads(self.kubeconfig.read_text())
        config["users"][0]["user"]["token"] = self.kubectl("create", "token", account, "-n", namespace).stdout.strip()
        config["contexts"][0]["context"]["namespace"] = namespace
        path = self.kubeconfig.parent / f"{namespace}-{account}"
        path.write_text(json.dumps(config))
        return path

    def install(self, *flags):
        release = ("herald", CHART, "--namespace", "herald-system", "--create-namespace")
        self.host.run("helm", "--kubeconfig", self.kubeconfig, "upgrade", "--install", *release, *flags)

    @contextlib.contextmanager
    def operator(self):
        """With the chart's own rights."""
        flags = ("--sidecar-image=herald:test", "--kafka-image=apache/kafka:4.3.1", "--cluster-domain=test.example")
        kubeconfig = self.kubeconfig_of("herald", "herald-system")
        with self.host.background(HERALD, "operator", *flags, "--kubeconfig", kubeconfig) as process:
            wait_until(lambda: self.host.listens("127.0.0.1", 8080), "the operator")
            yield process


@contextlib.contextmanager
def staged(host):
    command = [*host.prefix, ROOT / "tests/integration/apiserver"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        kubeconfig = server.stdout.readline().strip()
        assert kubeconfig, "the API server did not start"
        stage = Stage(host, kubeconfig)
        stage.install()
        with stage.operator():
            yield stage
