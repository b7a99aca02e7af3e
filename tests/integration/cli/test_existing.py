"""Real Kafka in a StatefulSet of the user's, with the real operator and sidecar. The tests build on each other."""

import json

import pytest
import yaml
from kubelet import Kubelet
from network import CLIENT, HIDDEN, SERVER, balance
from programs import HERALD, kafka_cluster, run, wait_until

PASSWORD = "correct-horse"
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
# The first pod is set up by the stock image's variables, and the second by a file.
SCRIPT = f"""
if [[ $POD == own-0 ]]; then
  export KAFKA_NODE_ID=10 KAFKA_PROCESS_ROLES=broker,controller
  export KAFKA_LISTENERS=INNER://:9492,ADMIN://:9493,QUORUM://:9490
  export KAFKA_ADVERTISED_LISTENERS=INNER://{SERVER}:9492,ADMIN://{SERVER}:9493
  echo "$SHARED" >/mnt/shared/config/server.properties
  exec /etc/kafka/docker/run
fi
printf '%s\\n' "$SHARED" process.roles=broker node.id=11 listeners=INNER://:1 >/tmp/own.properties
/opt/kafka/bin/kafka-storage.sh format -g -t $CLUSTER_ID -c /tmp/own.properties
exec /opt/kafka/bin/kafka-server-start.sh /tmp/own.properties --override listeners=INNER://{CLIENT}:9492,ADMIN://:9493
"""
SHARED = f"""
log.dirs=/data
controller.listener.names=QUORUM
controller.quorum.voters=10@{SERVER}:9490
inter.broker.listener.name=INNER
listener.security.protocol.map=INNER:PLAINTEXT,QUORUM:PLAINTEXT,ADMIN:SASL_PLAINTEXT
listener.name.admin.sasl.enabled.mechanisms=PLAIN
listener.name.admin.plain.sasl.jaas.config={PLAIN} user_admin="{PASSWORD}";
log.cleaner.dedupe.buffer.size=2097152
"""
VARIABLES = {"SHARED": SHARED, "CLUSTER_ID": "Own-cluster-00000000AA", "KAFKA_HEAP_OPTS": "-Xmx256m"}
STATEFUL_SET = {
    "apiVersion": "apps/v1",
    "kind": "StatefulSet",
    "metadata": {"name": "own"},
    "spec": {
        "replicas": 1,
        "serviceName": "brokers",
        "selector": {"matchLabels": {"app": "own"}},
        "template": {
            "metadata": {"labels": {"app": "own"}},
            "spec": {
                "containers": [
                    {
                        "name": "broker",
                        "image": "apache/kafka:4.3.1",
                        "command": ["bash", "-c", SCRIPT],
                        "env": [{"name": name, "value": value} for name, value in VARIABLES.items()],
                    }
                ]
            },
        },
    },
}
LISTENERS = [
    {"name": "outside", "type": "hostPort", "port": 9494, "insecure": True},
    {"name": "my-ssl", "type": "hostPort", "port": 9495, "insecure": True, "tls": True},
    {"name": "nodes", "type": "nodePort", "port": 9496, "insecure": True},
]
ADMIN = {"admin": {"port": 9493, "secretName": "admin"}}


def manifest(listeners=LISTENERS, **existing):
    existing = {"statefulSet": "own", "nodeIdOffset": 10} | existing
    return kafka_cluster(spec={"existing": existing, "listeners": listeners})


@pytest.fixture(scope="module")
def kubelet(stage, server, client, tmp_path_factory):
    stage.enter("existing")
    stage.set_node("node0", SERVER)
    stage.set_node("node1", CLIENT)
    kubelet = Kubelet(stage, "own", [(server, SERVER), (client, CLIENT)], tmp_path_factory.mktemp("pods"))
    with client.serve("127.0.0.1", stage.port, balance(server.connect, ("127.0.0.1", stage.port))):
        try:
            yield kubelet
        finally:
            kubelet.close()


@pytest.fixture
def settle(stage, kubelet):
    def wait(**reasons):
        def reached():
            conditions = stage.conditions("events")
            return all(conditions.get(kind, {}).get("reason") == reason for kind, reason in reasons.items())

        kubelet.until(reached, lambda: stage.herald("status", "events", check=False).stdout)
        return stage.conditions("events")

    return wait


def handed_out(kubelet, host, port, wanted, *flags):
    def brokers():
        result = host.run("kcat", "-b", f"{SERVER}:{port}", *flags, "-L", "-J", check=False)
        return {each["id"]: each["name"] for each in json.loads(result.stdout or "{}").get("brokers", [])}

    kubelet.until(lambda: brokers() == wanted, brokers)


def tls_flags(stage, folder):
    path = folder / "ca.crt"
    path.write_text(
        stage.kubectl("get", "secret/events-ca", "-o", 'go-template={{index .data "ca.crt" | base64decode}}').stdout
    )
    return "-Xsecurity.protocol=SSL", f"-Xssl.ca.location={path}"


def states(stage, listener):
    status = json.loads(stage.herald("status", "events", "-o", "json", check=False).stdout)
    brokers = next(each for each in status["listeners"] if each["name"] == listener)["brokers"]
    return {each["id"]: each["state"] for each in brokers}


def names(stage, plural):
    return {item["metadata"]["name"] for item in stage.get(plural)["items"]}


def test_a_missing_stateful_set_is_named(stage, kubelet):
    stage.apply(manifest())
    wait_until(lambda: stage.conditions("events"), "a status")
    assert "StatefulSet/own: it does not exist" in stage.conditions("events")["Ready"]["message"]


def test_adopting_keeps_the_data_and_the_users_listeners(stage, kubelet, settle, client, tmp_path):
    stage.apply(STATEFUL_SET)
    kubelet.until(lambda: 0 in kubelet.pods and kubelet.pods[0].ready)
    client.run("kcat", "-b", f"{SERVER}:9492", "-P", "-t", "orders", input="before Herald\n")
    settle(Ready="NoAdminAccess")
    assert "herald inject" in stage.herald("status", "events", check=False).stdout

    injected = run(
        HERALD, "inject", "-f", "-", "--image=herald:test", "--cluster=events", input=json.dumps(STATEFUL_SET)
    )
    stage.apply(*yaml.safe_load_all(injected.stdout))
    version = stage.get("statefulsets/own")["metadata"]["resourceVersion"]
    kubelet.replace(0)
    assert settle(Progressing="UpToDate")["Ready"]["status"] == "Unknown"
    assert stage.herald("status", "events").returncode == 0

    for port, flags in ((9492, ()), (9494, ()), (9495, tls_flags(stage, tmp_path))):
        read = client.run("kcat", "-b", f"{SERVER}:{port}", *flags, "-C", "-t", "orders", "-e", "-q").stdout
        assert read == "before Herald\n"
    assert stage.get("statefulsets/own")["metadata"]["resourceVersion"] == version
    assert not stage.kubectl("get", "poddisruptionbudgets,networkpolicies", "-o", "name").stdout
    assert names(stage, "statefulsets") == {"own"}
    # With that text in the variable, the stock image would demand a key store of its own.
    assert "SSL://" not in (kubelet.pods[0].files / "answer").read_text().partition("ADVERTISED")[2].partition("\0")[0]


def test_scaling_the_stateful_set_adds_services_and_plans(stage, kubelet, client):
    stage.call("PATCH", "statefulsets/own", {"spec": {"replicas": 2}})
    handed_out(kubelet, client, 9494, {10: f"{SERVER}:9494", 11: f"{CLIENT}:9494"})
    handed_out(kubelet, client, 9492, {10: f"{SERVER}:9492", 11: f"{CLIENT}:9492"})
    kubelet.until(lambda: states(stage, "outside") == {10: "Advertised", 11: "Advertised"})
    assert names(stage, "services") == {"events-nodes-10", "events-nodes-11", "events-nodes-bootstrap"}
    assert kubelet.started == [0, 0, 1]


def test_a_new_address_is_left_to_the_user(stage, kubelet, settle):
    stage.set_node("node0", HIDDEN)
    kubelet.until(lambda: states(stage, "outside") == {10: "RestartRequired", 11: "Advertised"})
    assert "broker 10 (its address" in settle(Progressing="RestartRequired")["Progressing"]["message"]
    assert stage.herald("status", "events", check=False).returncode == 1
    # Whenever the user restarts it, it gets the new address.
    kubelet.until(lambda: f"OUTSIDE://{HIDDEN}:9494" in (kubelet.pods[0].files / "server.properties").read_text())


def test_admin_access_lets_kafka_itself_answer(stage, kubelet, settle):
    stage.apply(manifest(**ADMIN))
    assert "Secret/admin" in settle(CredentialsValid="Refused")["CredentialsValid"]["message"]
    login = f'{PLAIN} username="admin" password="{PASSWORD}";'
    settings = f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config={login}\n"
    stage.call("POST", "secrets", {"metadata": {"name": "admin"}, "stringData": {"client.properties": settings}})
    assert settle(Ready="RestartRequired")["Ready"]["status"] == "False"
    assert kubelet.started == [0, 0, 1]


def test_herald_restarts_what_the_plan_said_but_not_during_kubernetes_roll(stage, kubelet, settle, server):
    wanted = manifest(restartPods=True, **ADMIN)
    plan = stage.plan(wanted)
    assert [each["pod"] for each in plan["restarts"]] == ["own-0"]
    assert PASSWORD not in json.dumps(plan)

    stage.call("PATCH", "statefulsets/own/status", {"status": {"currentRevision": "a", "updateRevision": "b"}})
    stage.apply(wanted)
    kubelet.until(
        lambda: "Kubernetes is rolling" in stage.conditions("events").get("Progressing", {}).get("message", "")
    )
    assert kubelet.started == [0, 0, 1]
    stage.call("PATCH", "statefulsets/own/status", {"status": {"currentRevision": "b"}})
    settle(Ready="Advertised", Progressing="UpToDate")
    assert kubelet.started == [0, 0, 1, 0]
    handed_out(kubelet, server, 9494, {10: f"{HIDDEN}:9494", 11: f"{CLIENT}:9494"})


def test_a_certificate_is_reloaded_without_a_restart(stage, kubelet, settle, server):
    secure = LISTENERS[1] | {"certificate": {"extraNames": ["new.example.com"]}}
    stage.apply(manifest([LISTENERS[0], secure, LISTENERS[2]], restartPods=True, **ADMIN))
    for address in (SERVER, CLIENT):
        shake = f"openssl s_client -connect {address}:9495 </dev/null | openssl x509 -noout -ext subjectAltName"
        kubelet.until(lambda shake=shake: "new.example.com" in server.run("sh", "-c", shake, check=False).stdout)
    settle(Ready="Advertised", Progressing="UpToDate")
    assert kubelet.started == [0, 0, 1, 0]


def test_a_listener_that_clashes_is_left_out_and_stops_the_roll(stage, kubelet, settle, server):
    clash = {"name": "clash", "type": "hostPort", "port": 9493, "insecure": True}
    stage.apply(manifest([*LISTENERS, clash], restartPods=True, **ADMIN))
    message = settle(Ready="ListenerRefused", Progressing="ListenerRefused")["Ready"]["message"]
    assert "listener CLASH is left out" in message and "9493" in message
    assert kubelet.started == [0, 0, 1, 0, 1]
    handed_out(kubelet, server, 9494, {10: f"{HIDDEN}:9494", 11: f"{CLIENT}:9494"})


def test_scaling_to_nothing_removes_services_plans_and_rights(stage, kubelet):
    stage.apply(manifest())
    stage.call("PATCH", "statefulsets/own", {"spec": {"replicas": 0}})
    for pod in kubelet.pods.values():
        pod.kafka.kill()
    kubelet.until(lambda: names(stage, "services") == {"events-nodes-bootstrap"} and not names(stage, "configmaps"))
    account = "system:serviceaccount:existing:own-herald"
    assert stage.kubectl("auth", "can-i", "list", "secrets", "--as", account, check=False).stdout.strip() == "no"
