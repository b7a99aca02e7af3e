"""herald plan, status and check, beside the real operator. No pod runs."""

import json
import subprocess

import pytest
from programs import HERALD, kafka_cluster, wait_until

KINDS = "secrets,configmaps,services,ingresses,serviceaccounts,roles,rolebindings,networkpolicies,pdb,statefulsets"
APPS = {"name": "apps", "type": "internal", "port": 9092}
PUBLIC = {"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True}
PODS = {"events-broker-0", "events-broker-1", "events-controller-0"}
GONE = {"metadata": {"deletionTimestamp": "some time"}}


def manifest(*listeners, **spec):
    return kafka_cluster(
        spec={"controllers": {"replicas": 1}, "brokers": {"replicas": 2}, "listeners": listeners} | spec
    )


def versions(stage, kinds=KINDS):
    items = json.loads(stage.kubectl("get", kinds, "-o", "json").stdout)["items"]
    return {(item["kind"], item["metadata"]["name"]): item["metadata"]["resourceVersion"] for item in items}


def listed(plan, part):
    """Without the Secrets that are made only once Kafka runs, and the pods, which Kubernetes makes."""
    objects = {(each["kind"], each["name"]) for each in plan[part]}
    return {(kind, name) for kind, name in objects if kind != "Pod" and not name.endswith("-client")}


def wait_for_plans(stage, text, present=True):
    def written():
        maps = [stage.get(f"configmaps/events-broker-{n}-plan") or {} for n in range(2)]
        return all((text in each.get("data", {}).get("server.properties", "")) == present for each in maps)

    wait_until(written, text)


def create_pod(stage, name):
    template = stage.get(f"statefulsets/{name[:-2]}")["spec"]["template"]
    pod = {"metadata": template["metadata"] | {"name": name}, "spec": template["spec"] | {"nodeName": "tools"}}
    pod["spec"]["volumes"].append({"name": "data", "emptyDir": {}})
    stage.call("POST", "pods", pod)


@pytest.fixture(scope="module")
def first_plan(stage):
    stage.enter("tools")
    stage.set_node("tools", "192.0.2.9")
    plan = stage.plan(manifest(APPS))
    assert not versions(stage, KINDS + ",kafkaclusters")
    stage.apply(manifest(APPS))
    for role in ("broker", "controller"):
        wait_until(lambda role=role: stage.get(f"statefulsets/events-{role}"), "the StatefulSet")
    for name in PODS:
        create_pod(stage, name)
    wait_for_plans(stage, "APPS://")
    wait_until(lambda: stage.get("configmaps/events-controller-0-plan"), "the controller's plan")
    return plan


pytestmark = pytest.mark.usefixtures("first_plan")


def test_plan_lists_what_a_new_cluster_gets(stage, first_plan):
    assert first_plan["new"] and listed(first_plan, "create") == set(versions(stage))
    assert {each["name"] for each in first_plan["create"] if each["kind"] == "Pod"} == PODS


def test_plan_of_the_same_file_changes_nothing(stage):
    plan = stage.plan(manifest(APPS))
    assert not (listed(plan, "create") or any(plan[part] for part in ("fields", "change", "remove", "settings")))


def test_plan_counts_balancers_as_they_come_and_go(stage):
    before = versions(stage)
    plan = stage.plan(manifest(APPS, PUBLIC))
    assert versions(stage) == before
    assert plan["loadBalancers"] == {"before": 0, "after": 3}
    advertised = [each["to"] for each in plan["settings"] if each["key"] == "advertised.listeners"]
    assert len(advertised) == 2 and all(".test.example:9092,PUBLIC://<pending>:9094" in text for text in advertised)

    stage.apply(manifest(APPS, PUBLIC))
    wait_until(lambda: set(versions(stage)) - set(before) == listed(plan, "create"), "the Services")
    wait_until(lambda: "public" in stage.herald("status", "events", check=False).stdout, "the status")
    assert "'public' lacks an address" in stage.plan(manifest(APPS, PUBLIC))["notes"][0]
    for n in range(2):
        status = {"loadBalancer": {"ingress": [{"ip": f"192.0.2.2{n}"}]}}
        stage.call("PATCH", f"services/events-public-{n}/status", {"status": status})
    wait_for_plans(stage, "PUBLIC://192.0.2.2")

    removal = stage.plan(manifest(APPS))
    assert removal["loadBalancers"] == {"before": 3, "after": 0}
    assert listed(removal, "remove") == listed(plan, "create")
    stage.apply(manifest(APPS))
    wait_until(lambda: set(versions(stage)) == set(before), "the Services to go")


def test_plan_names_the_broker_that_leaves(stage):
    plan = stage.plan(manifest(APPS, brokers={"replicas": 1}))
    gone = {"Pod/events-broker-1", "Secret/events-broker-1-plan", "ConfigMap/events-broker-1-plan"}
    assert {f"{each['kind']}/{each['name']}" for each in plan["remove"]} == gone
    assert plan["fields"] == ["spec.brokers.replicas"] and not plan["restarts"]


def test_plan_prints_no_secret(stage):
    authentication = {"type": "custom", "mechanism": "PLAIN", "secretName": "logins"}
    listener = {"name": "login", "type": "internal", "port": 9093, "authentication": authentication}
    secret = {"kind": "Secret", "metadata": {"name": "logins"}, "stringData": {"plain.sasl.jaas.config": "hunter2"}}
    cluster = manifest(APPS, listener, config={"delegation.token.secret.key": "hunter2", "num.partitions": 7})
    text = stage.herald("plan", "-f", "-", input=f"{json.dumps(secret)}\n---\n{json.dumps(cluster)}").stdout
    assert 'num.partitions on nodes 0, 1, 9000\n    + "7"' in text and "the Secret of listener login" in text
    assert "hunter2" not in text + json.dumps(stage.plan(secret, cluster))


@pytest.mark.parametrize(
    "spec, cause",
    [({"controllers": {"replicas": 1, "combined": True}}, "cannot change"), ({"brokerz": {}}, "brokerz")],
)
def test_plan_reports_what_would_be_refused(stage, spec, cause):
    result = stage.herald("plan", "-f", "-", input=json.dumps(manifest(APPS, **spec)), check=False)
    assert result.returncode == 1 and "would be refused" in result.stdout and cause in result.stdout


def test_status_shows_each_broker_and_what_it_waits_for(stage):
    result = stage.herald("status", "events", check=False)
    assert result.returncode == 1 and "0 of 2 brokers ready" in result.stdout
    wanted = "1 events-broker-1.events-broker.tools.svc.test.example:9092 - Pending Pod/events-broker-1"
    assert f"{wanted} Pod/events-broker-1 is starting" in [
        " ".join(line.split()) for line in result.stdout.splitlines()
    ]
    missing = stage.herald("status", "evnts", check=False)
    assert missing.returncode == 2 and "it has events" in missing.stderr


def report_start(stage, pod, folder):
    """The first line of the sidecar's file is what it reports once Kafka has started on it."""
    folder.mkdir()
    flags = ("--pod", pod, "--pod-uid=any", "--node=tools", "--directory", folder, "--namespace=tools")
    with stage.host.background(HERALD, "sidecar", *flags, "--kubeconfig", stage.kubeconfig):
        wait_until((folder / "server.properties").exists, "the sidecar")
    report = (folder / "server.properties").read_text().partition("\n")[0].removeprefix("#")
    stage.call("PATCH", f"pods/{pod}", {"metadata": {"annotations": {"kafka.herald.dev/running": report}}})


def test_plan_names_the_pods_that_are_then_evicted(stage, tmp_path):
    for pod in PODS:
        report_start(stage, pod, tmp_path / pod)
    assert not stage.plan(manifest(APPS))["restarts"]
    wanted = manifest(APPS, brokers={"replicas": 2, "jvmOptions": "-Xmx2g"})
    restarts = {each["pod"]: each["reason"] for each in stage.plan(wanted)["restarts"]}
    assert restarts == {f"events-broker-{n}": "its settings changed" for n in range(2)}

    def evicted():
        return {pod for pod in PODS if "deletionTimestamp" in (stage.get(f"pods/{pod}") or GONE)["metadata"]}

    stage.apply(wanted)
    wait_until(lambda: evicted() == set(restarts), "the evictions")


def test_plan_sees_past_the_guards_of_a_running_cluster(stage, tmp_path):
    brokers = {"replicas": 2, "jvmOptions": "-Xmx2g"}
    for pod in PODS:
        stage.call("DELETE", f"pods/{pod}", {"gracePeriodSeconds": 0})
        create_pod(stage, pod)
        report_start(stage, pod, tmp_path / pod)
        stage.call("PATCH", f"pods/{pod}/status", {"status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    budget = ("get", "pdb/events-broker", "-o", "jsonpath={.spec.minAvailable}")
    wait_until(lambda: stage.kubectl(*budget).stdout == "1", "the brokers to join")
    same = stage.plan(manifest(APPS, brokers=brokers))
    assert not any(same[part] for part in ("change", "remove", "settings", "restarts")), same

    grown = stage.plan(manifest(APPS, brokers=brokers | {"replicas": 3}))
    assert {each["kind"] for each in grown["change"]} == {"Role", "PodDisruptionBudget", "StatefulSet"}
    assert not grown["restarts"]
    other = {"name": "other", "type": "clusterIP", "port": 9093}
    swapped = stage.plan(manifest(other, brokers=brokers))
    assert listed(swapped, "remove") == {("Service", "events-apps-bootstrap")} and len(swapped["restarts"]) == 2


def test_check_needs_a_live_leader(stage):
    def check(kubeconfig, *flags):
        return stage.host.run(HERALD, "check", "--kubeconfig", kubeconfig, *flags, check=False)

    assert check(stage.kubeconfig_of("herald", "herald-system")).returncode == 0
    assert "nobody holds it" in check(stage.kubeconfig, "--timeout=1").stdout
    spec = {"holderIdentity": "gone", "renewTime": "2999-01-01T00:00:00.000000Z", "leaseDurationSeconds": 15}
    stage.apply({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "herald"}, "spec": spec})
    dead = check(stage.kubeconfig, "--timeout=1", "--namespace=tools")
    assert dead.returncode == 1 and "gone has not renewed it" in dead.stdout


def test_check_lists_only_the_watched_namespaces(stage):
    command = (HERALD, "check", "--kubeconfig", stage.kubeconfig_of("herald", "herald-system"))
    stage.install("--set", "namespaces={tools}")
    try:
        wait_until(lambda: "FAULT" in stage.host.run(*command, check=False).stdout, "the rights to narrow")
        assert "KafkaClusters in namespace tools: 1" in stage.host.run(*command, "--watch-namespace=tools").stdout
    finally:
        stage.install("--reset-values")


def test_status_watches_until_the_cluster_is_deleted(stage):
    command = (HERALD, "status", "events", "--watch", "-o", "json", "--kubeconfig", stage.kubeconfig, "-n", "tools")
    with stage.host.background("timeout", 300, *command, stdout=subprocess.PIPE) as watch:
        reports = (json.loads(line) for line in watch.stdout)
        assert next(reports)["replicas"] == 2
        stage.kubectl("scale", "kafkacluster/events", "--replicas=3")
        assert any(report["replicas"] == 3 for report in reports)
        stage.kubectl("delete", "kafkacluster/events")
        assert watch.wait() == 1
