"""A real API server, operator and sidecars as processes. This plays the controllers that would make pods."""

import contextlib
import itertools
import re
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import yaml
from api import Api, Json, path
from figures import HERALD, ROOT, timed
from harness.commands import background, eventually

METRICS = "http://127.0.0.1:8080/metrics"
Process = subprocess.Popen[bytes]


def kafka_cluster(name: str, spec: Json) -> Json:
    return {"apiVersion": "kafka.herald.dev/v1", "kind": "KafkaCluster", "metadata": {"name": name}, "spec": spec}


def node(number: int) -> Json:
    """With as many labels and images as a cloud's node has."""
    labels = {f"node.example.com/label-{n}": f"value-{number}" for n in range(15)}
    labels |= {"topology.kubernetes.io/zone": f"zone{number % 3}", "kubernetes.io/hostname": f"node{number}"}
    images = [{"names": [f"registry.example.com/image-{n}@sha256:{n:064}"], "sizeBytes": 1} for n in range(30)]
    address = {"type": "InternalIP", "address": f"10.1.{number // 250}.{number % 250 + 1}"}
    return {
        "metadata": {"name": f"node{number}", "labels": labels},
        "status": {"addresses": [address], "images": images},
    }


def pod(name: str, node_name: str, metadata: Json) -> Json:
    spec = {"nodeName": node_name, "containers": [{"name": "kafka", "image": "none"}]}
    return {"metadata": metadata | {"name": name}, "spec": spec}


class Plane:
    def __init__(self, api: Api, folder: Path) -> None:
        self.api, self.folder = api, folder
        self.nodes = 0
        self.ports = itertools.count(20000)

    def add_nodes(self, total: int) -> None:
        self.api.create_all(("/api/v1/nodes", node(number)) for number in range(self.nodes, total))
        self.nodes = max(self.nodes, total)

    @contextlib.contextmanager
    def operator(self) -> Iterator[Process]:
        options = ["--sidecar-image=herald", "--kafka-image=apache/kafka:4.3.1", "--cluster-domain=cluster.local"]
        with background(HERALD, "operator", "--kubeconfig", self.api.kubeconfig, *options) as process:
            try:
                eventually(lambda: "leading" in process.output(), interval=0.05)
                yield process
            except BaseException as error:
                error.add_note("The operator's log ends:\n" + process.output()[-2000:])
                raise

    def passes(self) -> int:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(METRICS) as reply:
            return int(re.findall(r"herald_reconcile_seconds_count (\d+)", reply.read().decode())[0])

    @contextlib.contextmanager
    def sidecar(self, namespace: str, its_pod: Json, folder: Path) -> Iterator[Process]:
        options = ["--pod", its_pod["metadata"]["name"], "--pod-uid", its_pod["metadata"]["uid"], "-n", namespace]
        options += ["--node", its_pod["spec"]["nodeName"], "--directory", folder, "--port", next(self.ports)]
        with background(HERALD, "sidecar", "--kubeconfig", self.api.kubeconfig, *options) as process:
            yield process

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    @contextlib.contextmanager
    def making_pods(self, namespace: str) -> Iterator[None]:
        """Gives each new StatefulSet its pods, on the nodes in turn."""
        turns = itertools.count()

        def make_pods(stateful_set: Json) -> None:
            for number in range(stateful_set["spec"]["replicas"]):
                name, metadata = stateful_set["metadata"]["name"], stateful_set["spec"]["template"]["metadata"]
                made = pod(f"{name}-{number}", f"node{next(turns) % self.nodes}", metadata)
                pool.submit(self.api.call, "POST", path(namespace, "pods"), made).add_done_callback(Future.result)

        with ThreadPoolExecutor(16) as pool, self.api.controller(path(namespace, "statefulsets"), make_pods):
            yield

    def report_running(self, namespace: str, name: str, properties: str, address: str = "127.0.0.1") -> None:
        """Says what the sidecar and the kubelet would, of a Kafka on loopback that has loaded these settings."""
        annotations = {"kafka.herald.dev/running": properties.partition("\n")[0].removeprefix("#")}
        self.api.call("PATCH", path(namespace, "pods", name), {"metadata": {"annotations": annotations}})
        status = {
            "podIP": address,
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [{"name": "kafka", "ready": True, "state": {"running": {}}}],
        }
        self.api.call("PATCH", path(namespace, "pods", name, "status"), {"status": status})

    def rendered(self, namespace: str, name: str) -> Path:
        """The settings that a pod's sidecar writes, beside its other files."""
        file = self.new_folder() / "server.properties"
        with self.sidecar(
            namespace, eventually(lambda: self.api.call("GET", path(namespace, "pods", name))), file.parent
        ):
            eventually(file.exists, interval=0.02)
        return file


@contextlib.contextmanager
def control_plane() -> Iterator[Plane]:
    command = [str(ROOT / "tests/integration/apiserver"), "--service-node-port-range=1024-65000"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
        # In memory, as a pod's files are.
        tempfile.TemporaryDirectory(dir="/dev/shm", prefix="herald-bench-") as folder,
    ):
        assert server.stdout and (kubeconfig := server.stdout.readline().strip()), "the API server did not start"
        plane = Plane(Api(Path(kubeconfig)), Path(folder))
        definition = yaml.safe_load((ROOT / "crds/kafkacluster.yaml").read_text())
        plane.api.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        # For its first seconds, the server delays each write of a new kind.
        probe = (f"{path('default', 'kafkaclusters')}?dryRun=All", kafka_cluster("probe", {}))
        eventually(lambda: timed(lambda: plane.api.call("POST", *probe)) < 1)
        plane.add_nodes(3)
        yield plane
