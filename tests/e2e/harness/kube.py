"""Kubernetes, through kubectl and helm. Reads go straight to the API: polling with kubectl would take a core."""

import base64
import contextlib
import functools
import http.client
import json
import os
import re
import ssl
import urllib.parse
from pathlib import Path

import yaml

from .commands import background, eventually, run

STATE = Path("/var/tmp/herald-lab")
PORT_FORWARD = re.compile(r"Forwarding from 127\.0\.0\.1:(\d+)")


def require_lab():
    """Keeps the tests away from any other cluster."""
    if os.environ.get("KUBECONFIG") != str(STATE / "admin.conf"):
        raise RuntimeError("these tests run in the lab: use './dev test e2e' or './dev lab ctl pytest ...'")


def kubectl(*arguments, **options):
    require_lab()
    return run("kubectl", *arguments, **options)


def helm(*arguments, **options):
    require_lab()
    return run("helm", *arguments, **options)


@functools.cache
def _connection():
    require_lab()
    config = yaml.safe_load((STATE / "admin.conf").read_text())
    user = config["users"][0]["user"]
    identity = STATE / "admin.pem"
    identity.write_bytes(b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
    context = ssl.create_default_context(cafile=STATE / "pki/ca.crt")
    context.load_cert_chain(identity)
    return urllib.parse.urlsplit(config["clusters"][0]["cluster"]["server"]).netloc, context


def _read(path, accept="application/json"):
    address, context = _connection()
    with contextlib.closing(http.client.HTTPSConnection(address, context=context, timeout=60)) as connection:
        try:
            connection.request("GET", path, headers={"Accept": accept})
            response = connection.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise AssertionError(f"GET {path}: {error}") from error
    if response.status == 404:
        return None
    assert response.status == 200, f"GET {path}: {response.status} {body}"
    return json.loads(body)


@functools.cache
def _locate(kind):
    """The API's prefix and plural for a kind that is named as kubectl would take it."""
    for root in ("/api", "/apis"):
        for group in _read(root, "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList")["items"]:
            for version in group["versions"]:
                for found in version["resources"]:
                    if kind in (found["resource"], found["singularResource"], *found.get("shortNames", [])):
                        parts = (root, group["metadata"].get("name"), version["version"])
                        return "/".join(filter(None, parts)), found["resource"]
    raise LookupError(f"the API server has no {kind}")


def get(kind, name=None, namespace=None, labels="", fields=""):
    """The named object, or None if it is missing. With no name, the list of those that match."""
    prefix, plural = _locate(kind.lower())
    path = f"{prefix}/namespaces/{namespace}/{plural}" if namespace else f"{prefix}/{plural}"
    if name:
        return _read(f"{path}/{name}")
    return _read(f"{path}?{urllib.parse.urlencode({'labelSelector': labels, 'fieldSelector': fields})}")["items"]


class Namespace:
    def __init__(self, name):
        self.name = name

    def create(self, level="restricted"):
        kubectl("create", "namespace", self.name)
        self.enforce(level)
        eventually(lambda: self.get("serviceaccount", "default"))
        return self

    def enforce(self, level):
        """Sets the Pod Security level; host ports need "privileged"."""
        kubectl("label", "--overwrite", "namespace", self.name, f"pod-security.kubernetes.io/enforce={level}")

    def delete(self):
        """Returns once the pods are gone, without the cost of shutting Kafka down in good order."""
        kubectl("delete", "namespace", self.name, "--ignore-not-found", "--wait=false")
        self.kubectl("delete", "pods", "--all", "--grace-period=1", "--wait=false")
        eventually(lambda: not self.get("pods"))

    def kubectl(self, *arguments, **options):
        return kubectl("--namespace", self.name, *arguments, **options)

    def get(self, kind, name=None, **selectors):
        return get(kind, name, self.name, **selectors)

    def apply(self, *manifests, **options):
        """Each manifest is a dict, YAML text or a Path."""
        texts = [m.read_text() if isinstance(m, Path) else m if isinstance(m, str) else yaml.dump(m) for m in manifests]
        return self.kubectl("apply", "--filename=-", input="\n---\n".join(texts), **options)

    def patch(self, kind, name, patch, *flags, **options):
        """A merge patch for a dict, a JSON patch for a list."""
        style = "json" if isinstance(patch, list) else "merge"
        return self.kubectl("patch", kind, name, "--type", style, "--patch", json.dumps(patch), *flags, **options)

    def secret(self, name):
        """A Secret's values, as text."""
        found = eventually(lambda: self.get("secret", name))
        return {key: base64.b64decode(value).decode() for key, value in found.get("data", {}).items()}

    def put_secret(self, name, values):
        self.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": values})

    def exec(self, pod, *command, container="kafka", **options):
        return self.kubectl("exec", "--stdin", pod, "--container", container, "--", *command, **options)

    def logs(self, pod, container="kafka"):
        return self.kubectl("logs", pod, "--container", container)

    def volume(self, claim):
        """The folder on this machine that backs a PersistentVolumeClaim."""
        return STATE / "volumes" / self.get("pvc", claim)["spec"]["volumeName"]

    @contextlib.contextmanager
    def port_forward(self, host, target, ports):
        """Forwards "LOCAL:REMOTE", or ":REMOTE" from any port, on a lab host. Yields the local port."""
        with background(*host.prefix, "kubectl", "--namespace", self.name, "port-forward", target, ports) as process:
            yield int(eventually(lambda: PORT_FORWARD.search(process.output()))[1])
