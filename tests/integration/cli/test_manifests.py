"""The API server, with the chart's CRD and policy, and `herald render` judge manifests alike."""

import json
from pathlib import Path

import pytest
import yaml
from programs import HERALD, ROOT, kafka_cluster, run

CASES = yaml.safe_load(Path(__file__).with_name("manifest_cases.yaml").read_text())

OWNED_SETTINGS = """
    listeners advertised.listeners listener.security.protocol.map listener.name.apps.ssl.client.auth
    inter.broker.listener.name security.inter.broker.protocol controller.listener.names controller.quorum.voters
    controller.quorum.bootstrap.servers controller.quorum.auto.join.enable process.roles node.id broker.id broker.rack
    log.dir log.dirs metadata.log.dir cordoned.log.dirs authorizer.class.name super.users
    allow.everyone.if.no.acl.found early.start.listeners principal.builder.class ssl.keystore.location
    ssl.truststore.type ssl.key.password ssl.client.auth ssl.principal.mapping.rules
    ssl.endpoint.identification.algorithm ssl.allow.dn.changes config.providers config.providers.file.class
"""
for key in OWNED_SETTINGS.split():
    CASES[f"owned {key}"] = {"spec": {"config": {key: "x"}}, "refused": [f"spec.config[{key}]: Herald derives"]}

for value in (0, -1, "two", "02", 1.5, True, 1000):
    refusal = "spec.config[min.insync.replicas]: not a number of replicas"
    CASES[f"minimum of {value}"] = {"spec": {"config": {"min.insync.replicas": value}}, "refused": [refusal]}
for value in (1, "2"):
    CASES[f"minimum of {value}"] = {"spec": {"config": {"min.insync.replicas": value}}}

BY_NAME = {"tls": True, "advertisedHost": "b{id}.example.com", "bootstrap": {"host": "example.com"}}
SMALLEST = {
    "internal": {},
    "clusterIP": {},
    "nodePort": {},
    "hostPort": {},
    "loadBalancer": {},
    "tlsRoute": BY_NAME | {"gateway": {"name": "g"}},
    "tcpRoute": {"gateway": {"name": "g"}, "basePort": 19092},
    "ingress": BY_NAME,
    "localhost": {"basePort": 19092},
}
PER_BROKER_SERVICE = "clusterIP nodePort loadBalancer tlsRoute tcpRoute ingress"
FIELDS_BY_TYPE = [
    ({"basePort": 30000}, "clusterIP nodePort loadBalancer tcpRoute localhost"),
    ({"gateway": {"name": "g"}}, "tlsRoute tcpRoute"),
    ({"nodeAddress": {"ipFamily": "IPv6"}}, "nodePort hostPort"),
    ({"className": "c"}, "loadBalancer ingress"),
    ({"trafficPolicy": "Local"}, "nodePort loadBalancer"),
    ({"sharedIP": "203.0.113.1", "basePort": 30000}, "loadBalancer"),
    ({"sourceRanges": ["10.0.0.0/8"]}, "loadBalancer"),
    ({"allocateNodePorts": False}, "loadBalancer"),
    ({"allowedPeers": [{"podSelector": {}}]}, f"internal hostPort {PER_BROKER_SERVICE}"),
    ({"ipFamilies": ["IPv6"]}, f"internal {PER_BROKER_SERVICE}"),
    ({"ipFamilyPolicy": "SingleStack"}, f"internal {PER_BROKER_SERVICE}"),
    ({"annotations": {"a": "b"}}, PER_BROKER_SERVICE),
    ({"labels": {"a": "b"}}, PER_BROKER_SERVICE),
]
for entry, for_broker, for_bootstrap in [
    ({"nodePort": 30000}, "nodePort loadBalancer", ""),
    ({"loadBalancerIP": "203.0.113.1"}, "loadBalancer", ""),
    ({"externalIPs": ["203.0.113.1"]}, "clusterIP nodePort loadBalancer", ""),
    ({"annotations": {"a": "b"}}, PER_BROKER_SERVICE, "internal"),
    ({"labels": {"a": "b"}}, PER_BROKER_SERVICE, "internal"),
]:
    FIELDS_BY_TYPE.append(({"brokers": [entry | {"id": 0}]}, for_broker))
    FIELDS_BY_TYPE.append(({"bootstrap": entry | {"host": "example.com"}}, f"{for_broker} {for_bootstrap}"))
for fields, types in FIELDS_BY_TYPE:
    for kind, smallest in SMALLEST.items():
        case = {"listener": {"type": kind, "insecure": True} | smallest | fields}
        refused = {} if kind in types.split() else {"refused": ["spec.listeners[0]", "or change the type"]}
        CASES[f"{kind} with {fields}"] = case | refused


def manifest_of(case):
    fields = {"spec": case["spec"]} if "spec" in case else {}
    if "listener" in case:
        fields["spec"] = {"listeners": [{"name": "a", "type": "internal", "port": 9092} | case["listener"]]}
    return kafka_cluster(case.get("name", "events"), **fields)


def assert_verdict(case, refusal):
    if "refused" not in case:
        assert refusal is None
        return
    assert refusal is not None, "accepted"
    for words in case["refused"]:
        assert words in refusal


@pytest.mark.parametrize("name", CASES)
def test_server_and_render_agree(kubernetes, name):
    manifest = manifest_of(CASES[name])
    assert_verdict(CASES[name], kubernetes.refusal("POST", "", manifest))
    rendered = run(HERALD, "render", "-f", "-", input=json.dumps(manifest), check=False)
    assert rendered.returncode in (0, 1), rendered.stderr
    assert_verdict(CASES[name], rendered.stderr if rendered.returncode == 1 else None)


@pytest.mark.parametrize("example", sorted((ROOT / "deploy/examples").glob("*.yaml")), ids=lambda path: path.stem)
def test_example_is_accepted(kubernetes, example):
    # The Gateway API's CRDs are not installed here.
    documents = [each for each in yaml.safe_load_all(example.read_text()) if each["kind"] != "Gateway"]
    kubernetes.kubectl("apply", "--dry-run=server", "-f", "-", input=yaml.safe_dump_all(documents))
    derived = "listeners=OUTSIDE://" if example.stem == "existing" else "process.roles="
    assert derived in run(HERALD, "render", "-f", example).stdout


def test_every_type_has_an_example():
    for kind in SMALLEST:
        assert f"type: {kind}\n" in (ROOT / f"deploy/examples/{kind}.yaml").read_text()


def test_render_applies_the_servers_defaults(kubernetes):
    stored = kubernetes.request("POST", "?dryRun=All", kafka_cluster())
    assert stored["spec"] == {
        "brokers": {"replicas": 3, "storage": {"size": "10Gi"}, "drainBytesPerSecond": 50 << 20},
        "controllers": {"replicas": 3, "storage": {"size": "2Gi"}, "combined": False},
        "certificates": {"lifetime": "2160h", "authorityLifetime": "43800h"},
        "deletionPolicy": "Retain",
        "denyByDefault": False,
        "networkPolicy": True,
        "listeners": [{"name": "apps", "type": "internal", "port": 9092, "tls": False, "insecure": False}],
    }
    bare, defaulted = (run(HERALD, "render", "-f", "-", input=json.dumps(each)) for each in (kafka_cluster(), stored))
    assert bare.stdout == defaulted.stdout


def with_listener(**fields):
    return {"listeners": [{"name": "a", "type": "internal", "port": 9092} | fields]}


def with_storage(role, **fields):
    return {role: {"storage": fields}}


SCRAM = {"type": "scram-sha-512"}
COMBINED = {"controllers": {"combined": True}}
EXISTING = {"existing": {"statefulSet": "kafka"}}
CUT_OFF = "add a listener with a new name"
CHANGES = {
    "scale": ({}, {"brokers": {"replicas": 5}, "controllers": {"replicas": 5}}, None),
    "grow": ({}, with_storage("brokers", size="0.5Ti"), None),
    "same size respelt": (with_storage("brokers", size="1Gi"), with_storage("brokers", size="1024Mi"), None),
    "shrink": ({}, with_storage("brokers", size="10G"), "cannot shrink"),
    "shrink to the default": (with_storage("controllers", size="5Gi"), {"controllers": None}, "cannot shrink"),
    "set a class": ({}, with_storage("brokers", className="a"), "between classes"),
    "change the class": (with_storage("brokers", className="a"), with_storage("brokers", className="b"), "classes"),
    "drop the class": (with_storage("controllers", className="a"), {"controllers": None}, "between classes"),
    "combine": ({}, COMBINED, "spec.controllers.combined"),
    "separate": (COMBINED, {"controllers": None}, "spec.controllers.combined"),
    "scale combined voters": (COMBINED, {"controllers": {"replicas": 1}}, "scale brokers.replicas instead"),
    "scale combined brokers": (COMBINED, {"brokers": {"replicas": 4}}, None),
    "adopt": ({}, EXISTING, "who owns the brokers"),
    "disown": (EXISTING, {"existing": None}, "who owns the brokers"),
    "type": (with_listener(), with_listener(type="clusterIP"), CUT_OFF),
    "port": (with_listener(), with_listener(port=9093), CUT_OFF),
    "tls": (with_listener(), with_listener(tls=True), CUT_OFF),
    "add authentication": (with_listener(), with_listener(authentication=SCRAM), CUT_OFF),
    "drop authentication": (with_listener(authentication=SCRAM), with_listener(), CUT_OFF),
    "other authentication": (
        with_listener(authentication=SCRAM),
        with_listener(authentication={"type": "scram-sha-256"}),
        CUT_OFF,
    ),
    "other mechanism": (
        with_listener(authentication={"type": "custom", "mechanism": "PLAIN"}),
        with_listener(authentication={"type": "custom", "mechanism": "GSSAPI"}),
        CUT_OFF,
    ),
    "advertised host": (with_listener(), with_listener(advertisedHost="b{id}.example.com"), None),
    "replace a listener": (with_listener(), with_listener(name="b", port=9093, tls=True), None),
    "own a setting": ({}, {"config": {"node.id": 1}}, "Herald derives"),
}


@pytest.fixture
def create(kubernetes):
    def create(spec):
        reply = kubernetes.request("POST", "", kafka_cluster("changing", spec=spec))
        assert reply["kind"] == "KafkaCluster", reply

    yield create
    kubernetes.request("DELETE", "/changing")


@pytest.mark.parametrize("name", CHANGES)
def test_change(kubernetes, create, name):
    before, patch, words = CHANGES[name]
    create(before)
    assert_verdict({"refused": [words]} if words else {}, kubernetes.refusal("PATCH", "/changing", {"spec": patch}))


def test_kubectl_scale_obeys_the_rules(kubernetes, create):
    create(with_listener(type="localhost", basePort=65531))
    kubernetes.kubectl("scale", "kafkacluster/changing", "--replicas=5")
    refused = kubernetes.kubectl("scale", "kafkacluster/changing", "--replicas=6", check=False)
    assert "would pass 65535" in refused.stderr
    assert kubernetes.request("GET", "/changing")["spec"]["brokers"]["replicas"] == 5


def test_kubectl_get_shows_status(kubernetes, create):
    create({})
    status = {
        "replicas": 3,
        "readyBrokers": 2,
        "conditions": [{"type": "Ready", "status": "False", "reason": "Starting"}],
        "listeners": [{"name": "apps", "bootstrapServers": "kafka:9092"}],
    }
    kubernetes.request("PATCH", "/changing/status", {"status": status})
    row = kubernetes.kubectl("get", "kafkacluster/changing", "--no-headers").stdout.split()
    assert row[:6] == ["changing", "False", "Starting", "3", "2", "kafka:9092"]


def test_largest_spec_is_within_the_servers_budget(kubernetes):
    def listener(index):
        notes = {"dns": "b{id}.example.com"}
        brokers = [
            {
                "id": n,
                "advertisedHost": f"b{n}.example.com",
                "loadBalancerIP": f"10.0.{index}.{n}",
                "annotations": notes,
            }
            for n in range(200)
        ]
        return {"name": f"l{index}", "type": "loadBalancer", "port": 9100 + index, "insecure": True, "brokers": brokers}

    spec = {
        "listeners": [listener(index) for index in range(16)],
        "users": [{"name": f"user{n}"} for n in range(1000)],
        "config": {f"some.long.setting.number.{n}": n for n in range(512)},
    }
    assert kubernetes.refusal("POST", "", kafka_cluster(spec=spec)) is None
