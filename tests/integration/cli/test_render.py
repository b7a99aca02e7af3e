import json

import pytest
import yaml
from programs import HERALD, ROOT, kafka_cluster, run

EXAMPLES = ROOT / "deploy/examples"
OUTSIDE = {"port": 9094, "insecure": True}
LAPTOP = {"name": "laptop", "type": "localhost", "port": 9095, "basePort": 19092, "insecure": True}
DIRECT = {"name": "direct", "type": "internal", "port": 9092}


def render(*documents, options="", check=True):
    text = yaml.safe_dump_all(documents)
    return run(HERALD, "render", "-f", "-", *options.split(), input=text, check=check)


def report(*documents, options=""):
    return json.loads(render(*documents, options=f"-o json {options}").stdout)


def addresses(rendered, listener):
    return [node["listeners"][listener].get("address") for node in rendered["nodes"] if node["listeners"]]


def settings_in(text):
    return dict(line.split("=", 1) for line in text.splitlines() if line and not line.startswith("#"))


def with_listeners(*listeners, **spec):
    return kafka_cluster(spec={"listeners": list(listeners), **spec})


def balancer(name, ip, **metadata):
    metadata = {"name": name, "labels": {"kafka.herald.dev/cluster": "events"}, **metadata}
    return {"kind": "Service", "metadata": metadata, "status": {"loadBalancer": {"ingress": [{"ip": ip}]}}}


def test_one_brokers_file():
    text = render(with_listeners(DIRECT, LAPTOP, config={"num.partitions": 3}), options="--broker 1 -n shop").stdout
    host = "events-broker-1.events-broker.shop.svc.cluster.local"
    want = {
        "node.id": "1",
        "process.roles": "broker",
        "num.partitions": "3",
        "listeners": "REPLICATION://:9091,DIRECT://:9092,LAPTOP://127.0.0.1:9095",
        "advertised.listeners": f"REPLICATION://{host}:9091,DIRECT://{host}:9092,LAPTOP://localhost:19093",
        "listener.security.protocol.map": "CONTROLLER:SSL,REPLICATION:SSL,DIRECT:PLAINTEXT,LAPTOP:PLAINTEXT",
    }
    assert want.items() <= settings_in(text).items()


def test_unknown_address_is_pending_and_not_advertised():
    text = run(HERALD, "render", "-f", EXAMPLES / "loadBalancer.yaml", "--broker", "0").stdout
    assert "# public is pending: Service/events-public-0 has no load balancer address yet" in text
    assert "PUBLIC" not in settings_in(text)["advertised.listeners"]


def test_takes_what_kubectl_prints(kubernetes):
    def apply(kind, name, status=None, labels=None, **fields):
        metadata = {"name": name, "labels": labels or {"kafka.herald.dev/cluster": "events"}}
        manifest = {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}
        kubernetes.kubectl("apply", "-n", "shop", "-f", "-", input=json.dumps(manifest))
        if status:
            patch = json.dumps({"status": status})
            kubernetes.kubectl("patch", "-n", "shop", kind, name, "--subresource=status", "--type=merge", "-p", patch)

    cluster = with_listeners(
        {"name": "nodes", "type": "nodePort", **OUTSIDE},
        {"name": "public", "type": "loadBalancer", **OUTSIDE, "port": 9096},
        brokers={"replicas": 2},
    )
    apply("Namespace", "shop")
    kubernetes.kubectl("apply", "-n", "shop", "-f", "-", input=json.dumps(cluster))
    zone = {"topology.kubernetes.io/zone": "z1"}
    # The API server gives the Service IPv4 alone, so nothing would answer on the first.
    external = [{"type": "ExternalIP", "address": address} for address in ("2001:db8::1", "203.0.113.1")]
    apply("Node", "n1", {"addresses": external}, zone)
    apply("Pod", "events-broker-0", spec={"nodeName": "n1", "containers": [{"name": "kafka", "image": "kafka"}]})
    apply("Service", "events-nodes-0", spec={"type": "NodePort", "ports": [{"port": 9094, "nodePort": 30007}]})
    ingress = {"loadBalancer": {"ingress": [{"hostname": "lb1.example.com"}]}}
    apply("Service", "events-public-1", ingress, spec={"type": "LoadBalancer", "ports": [{"port": 9096}]})

    for output in "yaml", "json":
        printed = kubernetes.kubectl("get", "kafkaclusters,services,pods,nodes", "-A", "-o", output).stdout
        rendered = json.loads(run(HERALD, "render", "events", "-f", "-", "-o", "json", input=printed).stdout)
        assert addresses(rendered, "nodes") == ["203.0.113.1:30007", None]
        assert addresses(rendered, "public") == [None, "lb1.example.com:9096"]
        assert [node["settings"].get("broker.rack") for node in rendered["nodes"][:2]] == ["z1", None]
        assert "pending" in rendered["listeners"]["public"]


def test_objects_of_other_namespaces_are_not_used():
    cluster = with_listeners({"name": "a", "type": "loadBalancer", **OUTSIDE}, brokers={"replicas": 1})
    one, two = (balancer("events-a-0", f"203.0.113.{n}", namespace=f"ns{n}") for n in (1, 2))
    assert addresses(report(cluster, one), "a") == ["203.0.113.1:9094"]
    assert addresses(report(cluster, one, two, options="-n ns2"), "a") == ["203.0.113.2:9094"]
    assert addresses(report(cluster, one, options="-n ns2"), "a") == [None]
    assert "choose one with -n" in render(cluster, one, two, check=False).stderr


def test_gateway_gives_address_once_it_accepts_the_route():
    cluster, gateway = yaml.safe_load_all((EXAMPLES / "tcpRoute.yaml").read_text())
    gateway["status"] = {"addresses": [{"value": "203.0.113.9"}]}
    accepted = {"parents": [{"conditions": [{"type": "Accepted", "status": "True"}]}]}
    routes = {"kind": "TCPRouteList", "items": [{"metadata": {"name": "events-public-1"}, "status": accepted}]}
    assert addresses(report(cluster, gateway, routes), "public") == [None, "203.0.113.9:29092", None]


def test_existing_takes_its_size_from_the_stateful_set():
    cluster = with_listeners(DIRECT, existing={"statefulSet": "kafka", "nodeIdOffset": 10})
    stateful_set = {"kind": "StatefulSet", "metadata": {"name": "kafka"}, "spec": {"replicas": 2, "serviceName": "hs"}}
    rendered = report(cluster, stateful_set, options="--cluster-domain k8s")
    assert [node["id"] for node in rendered["nodes"]] == [10, 11]
    assert addresses(rendered, "direct") == [f"kafka-{n}.hs.default.svc.k8s:9092" for n in (0, 1)]
    assert rendered["nodes"][0]["settings"]["listeners"] == "DIRECT://:9092"
    assert "give StatefulSet kafka with -f" in render(cluster).stdout


def test_problems_name_their_lines(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "apiVersion: kafka.herald.dev/v1\nkind: KafkaCluster\nmetadata: {name: events}\nspec:\n  config:\n"
        "    log.dirs: /x\n  listeners:\n  - name: a\n    type: internal\n    port: 9090\n    brokers:\n"
        "    - id: 4\n    - id: 0\n      nodePort: 30000\n"
    )
    result = run(HERALD, "render", "-f", "c.yaml", "-o", "json", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert [problem["where"] for problem in json.loads(result.stdout)["problems"]] == [
        "c.yaml:6: spec.config[log.dirs]",
        "c.yaml:10: spec.listeners[0].port",
        "c.yaml:14: spec.listeners[0].brokers[id=0].nodePort",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows(tmp_path, encoding):
    clean = EXAMPLES / "localhost.yaml"
    (tmp_path / "c.yaml").write_text(clean.read_text(), encoding=encoding, newline="\r\n")
    assert run(HERALD, "render", "-f", tmp_path / "c.yaml").stdout == run(HERALD, "render", "-f", clean).stdout


def test_users_text_stays_text(tmp_path):
    value = "é 'a' \"b\" $(touch x) `touch x` \\ #\nlisteners=y"
    cluster = with_listeners({"name": "my-nodes", "type": "hostPort", **OUTSIDE}, config={"some.setting": value})
    pod = {"kind": "Pod", "metadata": {"name": "events-broker-0"}, "spec": {"nodeName": "n\ninjected=1"}}
    node = {"kind": "Node", "metadata": {"name": "n\ninjected=1"}}
    properties = settings_in(render(cluster, pod, node, options="--broker 0").stdout)
    assert "injected" not in properties
    assert properties["some.setting"].encode().decode("unicode_escape") == value

    (tmp_path / "kafka.env").write_text(render(cluster, pod, node, options="--broker 0 -o env").stdout)
    printed = run("/bin/sh", "-c", "set -a; . ./kafka.env; /usr/bin/env", cwd=tmp_path, env={}).stdout
    variables = {name: text for name, text in settings_in(printed).items() if name != "PWD"}
    assert len(variables) == len(properties)
    assert variables["KAFKA_SOME_SETTING"].encode().decode("unicode_escape") == value
    assert variables["KAFKA_LISTENERS"] == properties["listeners"]
    assert not (tmp_path / "x").exists()


def test_machines_behind_a_bastion():
    text = render(with_listeners(DIRECT, LAPTOP), options="--hosts b1,2001:db8::2 --bastion me@gate --broker 1").stdout
    want = {
        "listeners": "REPLICATION://:9091,DIRECT://:9092,LAPTOP://:9095",
        "advertised.listeners": "REPLICATION://[2001:db8::2]:9091,DIRECT://[2001:db8::2]:9092,LAPTOP://localhost:19093",
        "controller.quorum.voters": "0@b1:9090",
        "offsets.topic.replication.factor": "2",
        "listener.name.replication.ssl.keystore.location": "/etc/kafka/certs/internal.pem",
    }
    assert want.items() <= settings_in(text).items()
    assert "-L localhost:19092:b1:9095 -L 'localhost:19093:[2001:db8::2]:9095' me@gate\n" in text
    assert [line.removeprefix("#   ") for line in text.splitlines() if " -> " in line] == [
        "clients -> b1, 2001:db8::2 port 9092 (listener direct)",
        "gate -> b1, 2001:db8::2 port 9095 (listener laptop)",
        "clients -> gate port 22 (ssh)",
        "brokers -> b1, 2001:db8::2 port 9091 (replication)",
        "brokers -> b1 port 9090 (the quorum)",
    ]


def test_machines_with_dedicated_controllers_in_plain_text():
    cluster = with_listeners(DIRECT | {"advertisedHost": "{node}.example.com"})
    rendered = report(cluster, options="--hosts b1,b2,b3 --controller-hosts c1,c2,c3 --insecure-internal")
    assert addresses(rendered, "direct") == [f"b{n}.example.com:9092" for n in (1, 2, 3)]
    assert rendered["nodes"][-1]["settings"] == {
        "default.replication.factor": "3",
        "min.insync.replicas": "2",
        "offsets.topic.replication.factor": "3",
        "share.coordinator.state.topic.min.isr": "2",
        "share.coordinator.state.topic.replication.factor": "3",
        "transaction.state.log.min.isr": "2",
        "transaction.state.log.replication.factor": "3",
        "node.id": "9002",
        "process.roles": "controller",
        "listeners": "CONTROLLER://:9090",
        "advertised.listeners": "CONTROLLER://c3:9090",
        "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,REPLICATION:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "REPLICATION",
        "controller.quorum.voters": "9000@c1:9090,9001@c2:9090,9002@c3:9090",
    }


REFUSALS = {
    "no cluster": ([{"kind": "Pod"}], "", 2, "no document has `kind: KafkaCluster`"),
    "two clusters": ([kafka_cluster("a"), kafka_cluster("b")], "", 2, "choose one"),
    "no such cluster": ([kafka_cluster("a")], "b", 2, "0 KafkaClusters fit, of a at <stdin>:1"),
    "no such node": ([kafka_cluster()], "--broker 3", 2, "the ids are 0 to 2 and 9000 to 9002"),
    "damaged object": ([kafka_cluster(), balancer("s", 7)], "", 2, "in Service/s"),
    "setting without a variable": ([kafka_cluster(spec={"config": {"a.B": 1}})], "-o env", 2, "use -o properties"),
    "bad domain": ([kafka_cluster()], "--cluster-domain a,b", 2, "--cluster-domain"),
    "bad namespace": ([kafka_cluster()], "-n A,b", 2, "not a namespace"),
    "host with a port": ([kafka_cluster()], "--hosts a:9092", 2, "no scheme, port"),
    "wildcard host": ([kafka_cluster()], "--hosts 0.0.0.0", 2, "not a host"),
    "empty host": ([kafka_cluster()], "--hosts a,,b", 2, "not a host"),
    "host twice": ([kafka_cluster()], "--hosts a,b,A", 2, "listed twice"),
    "bastion as a command": ([kafka_cluster()], "--hosts a --bastion x;y", 2, "USER@HOST"),
    "open tunnel listener": ([with_listeners(LAPTOP | {"insecure": False})], "--hosts a", 1, "binds every interface"),
    "ports run out": ([with_listeners(LAPTOP | {"basePort": 65533})], "--hosts a,b,c,d", 1, "would pass 65535"),
    "Service on machines": ([with_listeners(DIRECT | {"type": "clusterIP"})], "--hosts a", 1, "from Kubernetes"),
    "StatefulSet on machines": ([kafka_cluster(spec={"existing": {"statefulSet": "k"}})], "--hosts a", 1, "existing"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal(name):
    documents, options, status, words = REFUSALS[name]
    result = render(*documents, options=options, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
