"""Plays the StatefulSet controller and the kubelet: pod N runs its manifest's commands on host N."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from programs import HERALD, PATIENCE_SECONDS, ROOT

# A root like the stock image's, in a mount namespace of its own. The arguments are the pod's folder and the command.
CONTAINER = f"""
cd "$1"; shift
mount -t tmpfs tmpfs root
for folder in bin lib lib64 usr dev proc "${{KAFKA_HOME#/}}"; do
  [ ! -e "/$folder" ] || {{ mkdir -p "root/$folder"; mount --rbind "/$folder" "root/$folder"; }}
done
mkdir -p root/herald root/data root/tmp root/etc/kafka/docker root/opt/kafka/config root/mnt/shared/config
mount --bind herald root/herald
mount --bind data root/data
ln -s "$KAFKA_HOME/bin" root/opt/kafka/bin
cp "{ROOT}"/tests/lab/image-files/* "$KAFKA_HOME"/config/*.yaml root/etc/kafka/docker/
echo "127.0.0.1 localhost $(hostname)" >root/etc/hosts
exec chroot root "$@"
"""


class Pod:
    def __init__(self, stage, host, folder, manifest):
        self.stage, self.folder, self.ready = stage, folder, False
        self.name, self.uid = manifest["metadata"]["name"], manifest["metadata"]["uid"]
        self.processes = contextlib.ExitStack()
        self.files = folder / "herald"
        for path in (self.files, folder / "data", folder / "root"):
            path.mkdir(parents=True, exist_ok=True)
        for stale in self.files.iterdir():
            stale.unlink()
        spec = manifest["spec"]
        for sidecar in spec.get("initContainers", []):
            identity = {"POD_NAME": self.name, "POD_UID": self.uid, "NODE_NAME": spec["nodeName"]}
            kubeconfig = stage.kubeconfig_of(spec["serviceAccountName"], stage.namespace)
            command = (HERALD, *sidecar["command"][1:], "--directory", self.files, "--kubeconfig", kubeconfig)
            self.processes.enter_context(host.background(*command, env=os.environ | identity))
            probe = sidecar["startupProbe"]["httpGet"]
            url = f"http://127.0.0.1:{probe['port']}{probe['path']}"
            host.run("curl", "--noproxy", "*", "--fail", "--retry", 60, "--retry-delay", 1, "--retry-connrefused", url)
        self.container = spec["containers"][0]
        variables = {item["name"]: item["value"] for item in self.container["env"]}
        variables |= {"POD": self.name, "KAFKA_HOME": Path(os.environ["KAFKA_HOME"]).resolve(), "LOG_DIR": "/tmp"}
        command = self.container.get("command", []) + self.container.get("args", [])
        with (folder / "log").open("w") as log:
            kafka = host.background(
                *("unshare", "--mount", "sh", "-ec", CONTAINER, "sh", folder, *command),
                env=variables | {"PATH": os.environ["PATH"]},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
            self.kafka = self.processes.enter_context(kafka)

    def log(self):
        return (self.folder / "log").read_text()

    def report(self, address):
        assert self.kafka.poll() is None, self.log()[-4000:]
        if self.ready or "Kafka Server started" not in self.log():
            return
        self.ready = True
        container = {"name": self.container["name"], "state": {"running": {}}, "ready": True, "restartCount": 0}
        status = {
            "podIP": address,
            "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}],
            "containerStatuses": [container | {"image": "", "imageID": ""}],
        }
        self.stage.call("PATCH", f"pods/{self.name}/status", {"status": status})

    def stop(self):
        self.kafka.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.kafka.wait(60)
        self.processes.close()


class Kubelet:
    def __init__(self, stage, name, hosts, folder):
        """`hosts` holds a Host and its address for each pod."""
        self.stage, self.name, self.hosts, self.folder = stage, name, hosts, folder
        self.pods = {}
        self.started = []  # an ordinal for each new pod

    def sync(self):
        spec = self.stage.get(f"statefulsets/{self.name}")["spec"]
        for ordinal, (host, address) in enumerate(self.hosts):
            name, wanted = f"{self.name}-{ordinal}", ordinal < spec["replicas"]
            found = self.stage.get(f"pods/{name}")
            if found and (not wanted or "deletionTimestamp" in found["metadata"]):
                self.pods.pop(ordinal).stop()
                self.stage.call("DELETE", f"pods/{name}", {"gracePeriodSeconds": 0})
            elif found:
                self.pods[ordinal].report(address)
            elif wanted:
                template = spec["template"]
                pod = {"metadata": template["metadata"] | {"name": name}}
                pod = self.stage.call("POST", "pods", pod | {"spec": template["spec"] | {"nodeName": f"node{ordinal}"}})
                self.pods[ordinal] = Pod(self.stage, host, self.folder / name, pod)
                self.started.append(ordinal)

    def until(self, condition, describe=lambda: ""):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"gave up: {describe()}"
            self.sync()
            time.sleep(0.2)

    def replace(self, ordinal):
        old = self.pods[ordinal]
        self.stage.call("DELETE", f"pods/{old.name}")
        self.until(lambda: self.pods.get(ordinal, old) is not old and self.pods[ordinal].ready)

    def close(self):
        for pod in self.pods.values():
            pod.processes.close()
