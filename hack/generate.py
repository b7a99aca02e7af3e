#!/usr/bin/env python3
"""Writes docs/resource.md from the CRD, and deploy/manifests/herald.yaml from the chart. Needs helm on PATH."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
Schema = dict[str, Any]

REFERENCE_HEAD = """\
# The KafkaCluster resource

<!-- Generated from crds/kafkacluster.yaml by hack/generate.py. -->

`apiVersion: kafka.herald.dev/v1`, `kind: KafkaCluster`. `kubectl explain kafkacluster.spec` shows the same text.
[Listeners](listeners.md) says which fields go with which type, and [deploy/examples](../deploy/examples) has whole
files. `kubectl apply` refuses a bad spec with its field, cause and remedy, and so does [`herald render`](render.md).

The cluster's name is a DNS label of at most 41 characters that starts with a letter. Together, it and a listener's
name have at most 52.
"""

MANIFESTS_HEAD = """\
# Generated from charts/herald by hack/generate.py. Replace each herald:VERSION with the image that you pushed, then:
#   kubectl apply --server-side -f herald.yaml
# `kubectl delete -f` would delete the CRD, and with it every KafkaCluster.
apiVersion: v1
kind: Namespace
metadata:
  name: herald-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
"""


def type_name(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema["type"] == "array":
        most = f" (at most {schema['maxItems']})" if "maxItems" in schema else ""
        return ("list" if "properties" in schema["items"] else f"list of {type_name(schema['items'])}") + most
    if "additionalProperties" in schema:
        return "map"
    if "minimum" in schema:
        bounded = schema.get("maximum", 2**31) < 2**31 - 1
        return f"{schema['minimum']} to {schema['maximum']}" if bounded else f"{schema['minimum']} or more"
    return str(schema["type"])


def sections(path: str, schema: Schema, seen: dict[int, str]) -> Iterator[str]:
    """A table of the object's fields, then those of the objects in it. One that recurs is described once."""
    lines = [f"## `{path}`", "", "| Field | Type | Default | Meaning |", "|---|---|---|---|"]
    nested = []
    for name, field in schema["properties"].items():
        inner = field.get("items", field)
        label = f"`{name}`"
        if "properties" in inner:
            own_path = f"{path}.{name}"
            described_at = seen.setdefault(id(inner["properties"]), own_path)
            label = f"[{label}](#{described_at.replace('.', '').lower()})"
            if described_at == own_path:
                nested.append((own_path, inner))
        default = "required" if name in schema.get("required", []) else ""
        if field.get("default", {}) != {}:
            default = "`{}`".format(json.dumps(field["default"]).replace('"', ""))
        meaning = field["description"].replace("<", "&lt;")
        lines.append(f"| {label} | {type_name(field)} | {default} | {meaning} |")
    yield "\n".join(lines) + "\n"
    for own_path, inner in nested:
        yield from sections(own_path, inner, seen)


def reference() -> str:
    crd = yaml.safe_load((ROOT / "crds/kafkacluster.yaml").read_text())
    fields = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    return "\n".join([REFERENCE_HEAD, *sections("spec", fields["spec"], {}), *sections("status", fields["status"], {})])


def manifests() -> str:
    command = ["helm", "template", "herald", "charts/herald", "--namespace", "herald-system", "--skip-tests"]
    return MANIFESTS_HEAD + subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    check = parser.parse_args().check
    for name, text in {"docs/resource.md": reference(), "deploy/manifests/herald.yaml": manifests()}.items():
        if not check:
            (ROOT / name).write_text(text)
        elif (ROOT / name).read_text() != text:
            sys.exit(f"{name} is out of date; run hack/generate.py")


if __name__ == "__main__":
    main()
