"""herald status and plan on a running cluster, and the chart's own test."""

import json
import os

import pytest
from harness import eventually, helm, herald, run, watching

KINDS = {"Service": "services", "Secret": "secrets", "ConfigMap": "configmaps", "Pod": "pods"}
APPS = {"name": "apps", "type": "internal", "port": 9092}
PUBLIC = {"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True}
SPEC = {"controllers": {"replicas": 1}, "brokers": {"replicas": 1}, "listeners": [APPS]}


@pytest.fixture(scope="module")
def events(cluster, balancers):
    return cluster.apply(SPEC).wait()


def cli(cluster, *arguments, **options):
    return run(os.environ["HERALD"], *arguments, "--namespace", cluster.namespace.name, **options)


def plan(cluster, spec):
    return json.loads(cli(cluster, "plan", "-f", "-", "-o", "json", input=json.dumps(cluster.manifest(spec))))


def objects(cluster):
    labels = f"kafka.herald.dev/cluster={cluster.name}"
    found = {kind: cluster.namespace.get(plural, labels=labels) for kind, plural in KINDS.items()}
    return {(kind, item["metadata"]["name"]) for kind, items in found.items() for item in items}


def test_status_shows_what_kafka_advertises(events):
    address = events.advertised("apps")[0]
    rows = [line.split()[:4] for line in cli(events, "status", events.name).splitlines()]
    assert ["0", address, address, "Advertised"] in rows
    assert json.loads(cli(events, "status", events.name, "-o", "json"))["healthy"]


def test_plan_of_the_running_spec_is_empty(events):
    forecast = plan(events, SPEC)
    assert not any(forecast[part] for part in ("create", "change", "remove", "settings", "restarts")), forecast


def test_the_operator_does_what_plan_said(events):
    wanted = SPEC | {"listeners": [APPS, PUBLIC]}
    before, generation = objects(events), events.get()["metadata"]["generation"]
    forecast = plan(events, wanted)
    assert (objects(events), events.get()["metadata"]["generation"]) == (before, generation)

    with watching(events) as seen:
        events.apply(wanted).wait()
    assert seen.restarted == [each["pod"] for each in forecast["restarts"]] == [events.broker(0)]
    created = {(each["kind"], each["name"]) for each in forecast["create"]}
    eventually(lambda: objects(events) == before | created, timeout=30)
    balancers = events.namespace.get("services", fields="spec.type=LoadBalancer")
    assert forecast["loadBalancers"] == {"before": 0, "after": len(balancers)}

    advertised = next(each["to"] for each in forecast["settings"] if each["key"] == "advertised.listeners")
    host = events.advertised("public")[0].rpartition(":")[0]
    started = events.namespace.exec(events.broker(0), "cat", "/herald/started.properties")
    assert "advertised.listeners=" + advertised.replace("<pending>", host) in started.splitlines()


def test_helm_test_passes():
    try:
        assert "the operator is running" in helm("test", "herald", "--namespace", herald.SYSTEM.name, "--logs")
    finally:
        herald.SYSTEM.kubectl("delete", "pod", "herald-check", "--ignore-not-found")
