"""The programs that these tests drive, as a user would."""

import http.client
import json
import os
import ssl
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CHART = ROOT / "charts/herald"
HERALD = os.environ.get("HERALD", ROOT / "build/herald")
PATIENCE_SECONDS = 300


def run(*command, check=True, **options):
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )
    assert not check or result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def kafka_cluster(name="events", **fields):
    return {"apiVersion": "kafka.herald.dev/v1", "kind": "KafkaCluster", "metadata": {"name": name}, **fields}


class Kubernetes:
    def __init__(self, kubeconfig):
        self.kubeconfig = Path(kubeconfig)
        config = json.loads(self.kubeconfig.read_text())
        self.address = config["clusters"][0]["cluster"]["server"].removeprefix("https://")
        self.token = (self.kubeconfig.parent / "token").read_text()
        self.tls = ssl.create_default_context(cafile=self.kubeconfig.parent / "ca.crt")

    def kubectl(self, *arguments, **options):
        cache = self.kubeconfig.parent / "cache"
        return run("kubectl", "--kubeconfig", self.kubeconfig, "--cache-dir", cache, *arguments, **options)

    def helm(self, *arguments, **options):
        return run("helm", "--kubeconfig", self.kubeconfig, "--namespace", "herald-system", *arguments, **options)

    def request(self, method, path, body=None):
        """On the default namespace's KafkaClusters. Tables of cases would take long through kubectl."""
        connection = http.client.HTTPSConnection(self.address, context=self.tls, timeout=PATIENCE_SECONDS)
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content}
        url = f"/apis/kafka.herald.dev/v1/namespaces/default/kafkaclusters{path}"
        connection.request(method, url, json.dumps(body) if body else None, headers)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        return json.loads(text) if text.startswith("{") else {"kind": "Status", "message": text}

    def refusal(self, method, path, body):
        """Why the server would refuse the write, or None. Nothing is stored."""
        reply = self.request(method, f"{path}?dryRun=All&fieldValidation=Strict", body)
        return reply["message"] if reply["kind"] == "Status" else None

    def wait_for_policy(self):
        owned = kafka_cluster(spec={"config": {"listeners": "x"}})
        wait_until(lambda: "Herald derives" in (self.refusal("POST", "", owned) or ""), "the admission policy")
