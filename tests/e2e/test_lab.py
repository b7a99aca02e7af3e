"""The lab and the harness, checked on Kafka that Herald has no part in."""

import pytest
from harness import Client, Load, eventually, get, inside, lab, outside, run
from harness.commands import ROOT

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def certificate(namespace):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=lab -addext"
    identity = run(*request.split(), "subjectAltName=DNS:*.kafka.example.com")
    namespace.put_secret("static", {"identity.pem": identity})
    return identity[identity.index("-----BEGIN CERTIFICATE") :]


@pytest.fixture(scope="module")
def client(namespace, certificate):
    namespace.apply(ROOT / "tests/lab/static-kafka.yaml")
    eventually(lambda: namespace.get("statefulset", "static")["status"]["readyReplicas"] == 3)
    client = Client(",".join(f"{lab.node_address('node1')}:3009{n}" for n in range(3)))
    eventually(lambda: len(client.metadata().brokers) == 3)
    client.create_topic("lab")
    return client


def service(name, **spec):
    spec |= {"selector": {"app": "static"}, "ports": [{"port": 9094}]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def reaches(bootstrap):
    return eventually(lambda: len(Client(bootstrap).metadata().brokers) == 3, timeout=30)


def test_outside_host_reaches_every_broker(client):
    assert client.round_trip("lab") == {0, 1, 2}


def test_java_clients_and_native_codecs(client, namespace):
    client.create_topic("java", partitions=1)
    client.tool("console-producer", "--topic", "java", input="plain\n")
    producer = ["/opt/kafka/bin/kafka-console-producer.sh", "--bootstrap-server", "localhost:9092", "--topic", "java"]
    for codec in ("snappy", "zstd"):
        namespace.exec("static-0", *producer, "--compression-codec", codec, input=codec + "\n")
    read = client.tool("console-consumer", "--topic", "java", "--partition", 0, "--offset", 0, "--max-messages", 3)
    assert read == "plain\nsnappy\nzstd\n"


def test_only_the_inside_reaches_pods(client, namespace):
    assert Client(f"static.{namespace.name}.svc:9092", inside).round_trip("lab") == {0, 1, 2}
    pod_ip = namespace.get("pod", "static-0")["status"]["podIP"]
    assert "unreachable" in outside.run("ip", "route", "get", pod_ip, check=False).stderr
    assert outside.run("getent", "hosts", f"static.{namespace.name}.svc.cluster.local", check=False).returncode == 2


def test_pods_reach_the_api_server(client, namespace):
    for pod in ("static-0", "static-1", "static-2"):
        namespace.exec(pod, "bash", "-c", ": </dev/tcp/kubernetes.default.svc/443")


@pytest.mark.parametrize("family, pattern", [("IPv4", "{}:9094"), ("IPv6", "[{}]:9094")])
def test_balancers(client, namespace, balancers, family, pattern):
    name = family.lower()
    namespace.apply(service(name, type="LoadBalancer", ipFamilies=[family]))
    ingress = eventually(lambda: namespace.get("service", name)["status"]["loadBalancer"]["ingress"])
    assert reaches(pattern.format(ingress[0]["ip"]))


@pytest.mark.parametrize("kind", ["ExternalIP", "InternalIP"])
def test_a_node_changes_address(client, kind):
    spare = lab.spare_address("node2")
    with lab.node_addresses("node2", **{kind: spare}):
        assert reaches(f"{spare}:30090")
        assert get("node", "node2")["status"]["addresses"][0] == {"type": kind, "address": spare}


def test_public_names(client, namespace):
    with lab.public_names({"kafka.example.com": lab.node_address("node3")}):
        assert reaches("kafka.example.com:30090")
        eventually(lambda: namespace.exec("static-0", "bash", "-c", ": </dev/tcp/kafka.example.com/30090") == "")


def test_port_forward(client, namespace):
    with namespace.port_forward(outside, "static-0", ":9094") as port:
        assert reaches(f"127.0.0.1:{port}")


def test_gateway(client, namespace):
    lab.start_gateway()
    namespace.apply(
        """
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec: {gatewayClassName: traefik, listeners: [{name: tcp, protocol: TCP, port: 29092}]}
        """,
        """
        apiVersion: gateway.networking.k8s.io/v1alpha2
        kind: TCPRoute
        metadata: {name: broker}
        spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: static-0, port: 9094}]}]}
        """,
    )
    address = eventually(lambda: namespace.get("gateway", "edge")["status"]["addresses"][0]["value"])
    assert reaches(f"{address}:29092")


def test_tls_passthrough(client, namespace, certificate):
    lab.start_gateway()
    names = [f"b{n}.kafka.example.com" for n in range(3)]
    for n, name in enumerate(names):
        namespace.apply(
            f"""
            apiVersion: networking.k8s.io/v1
            kind: Ingress
            metadata: {{name: b{n}, annotations: {{nginx.ingress.kubernetes.io/ssl-passthrough: "true"}}}}
            spec:
              ingressClassName: nginx
              rules:
                - host: {name}
                  http:
                    paths:
                      - path: /
                        pathType: Prefix
                        backend: {{service: {{name: static-{n}, port: {{number: 9095}}}}}}
            """
        )
    namespace.apply(
        """
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: secure}
        spec: {gatewayClassName: traefik, listeners: [{name: tls, protocol: TLS, port: 8443, tls: {mode: Passthrough}}]}
        """,
        """
        apiVersion: gateway.networking.k8s.io/v1
        kind: TLSRoute
        metadata: {name: bootstrap}
        spec:
          parentRefs: [{name: secure}]
          hostnames: [all.kafka.example.com]
          rules: [{backendRefs: [{name: static-0, port: 9095}]}]
        """,
    )
    secure = Client("all.kafka.example.com:8443", ca=certificate, user="app", password="lab only", mechanism="PLAIN")
    with lab.public_names(dict.fromkeys([*names, "all.kafka.example.com"], lab.GATEWAY_ADDRESS)):
        assert eventually(lambda: secure.round_trip("lab"), timeout=60) == {0, 1, 2}
        assert "lab" in secure.tool("topics", "--list").split()


def test_load_outlives_a_broker_and_the_api_server(client, namespace):
    with Load(client, "lab") as load:
        lab.restart_apiserver()
        namespace.kubectl("delete", "pod", "static-1")
        eventually(lambda: namespace.get("statefulset", "static")["status"]["readyReplicas"] == 3)
        eventually(lambda: all(len(partition.in_sync) == 3 for partition in client.metadata().topics["lab"]))
    assert load.report["acknowledged"] > 0


def test_load_notices_lost_messages(client, tmp_path):
    client.create_topic("lossy", partitions=1)
    offsets = tmp_path / "offsets.json"
    offsets.write_text('{"version": 1, "partitions": [{"topic": "lossy", "partition": 0, "offset": -1}]}')
    with pytest.raises(AssertionError, match="acknowledged messages cannot be read"), Load(client, "lossy"):
        client.tool("delete-records", "--offset-json-file", offsets)
