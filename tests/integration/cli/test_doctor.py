"""herald doctor on the client host, against real brokers on the server host."""

import contextlib
import http.server
import json
import socket
import ssl
import threading

import pytest
from brokers import LISTENERS, PASSWORD, Kafka, address, port, unsigned_token, write_settings
from kafka_wire import scripted_broker
from network import SERVER, SILENT, balance
from programs import HERALD, kafka_cluster, run

PATIENT = ("--timeout", 120)


@pytest.fixture
def doctor(client, tmp_path):
    def examine(*arguments, settings=None, host=client):
        if settings:
            arguments += ("--config", write_settings(tmp_path / "client.properties", settings))
        patience = () if "--timeout" in arguments else PATIENT
        result = host.run(HERALD, "doctor", *arguments, *patience, "-o", "json", check=False)
        assert PASSWORD not in result.stdout + result.stderr
        assert result.stdout, result.stderr
        report = json.loads(result.stdout)
        assert result.returncode == (1 if report["faults"] else 0)
        return report

    return examine


def codes(report, kind="faults"):
    return {finding["code"]: finding["brokers"] for finding in report[kind]}


def both(listener):
    return f"{address(listener, 1)},{address(listener, 2)}"


def test_healthy_listeners_of_each_protocol_pass(kafka, doctor):
    token = kafka.folder / "token"
    token.write_text(unsigned_token("app") + "\n")
    bearer = {"sasl.oauthbearer.token.endpoint.url": f"file://{token}"}
    librdkafka = {"security.protocol": "sasl_plaintext", "sasl.mechanisms": "PLAIN", "sasl.username": "app"}
    for listener, settings in [
        ("plain", None),
        ("tls", kafka.java("SSL")),
        ("mutual", kafka.java("SSL") | kafka.identity()),
        ("sasl", librdkafka | {"sasl.password": PASSWORD}),
        ("secure", kafka.java("SASL_SSL")),
        ("secure", kafka.java("SASL_SSL", "OAUTHBEARER") | bearer),
    ]:
        report = doctor(both(listener), settings=settings)
        assert report["ok"] and not report["warnings"], report
        assert [(row["id"], row["address"], row["detail"]) for row in report["brokers"]] == [
            (broker, address(listener, broker), "identity confirmed") for broker in (1, 2)
        ]


def test_stores_made_by_keytool_and_openssl(kafka, doctor, client, tmp_path):
    def keytool(kind):
        store = tmp_path / f"trust.{kind}"
        flags = ["-noprompt", "-file", kafka.folder / "ca.crt", "-storetype", kind, "-storepass", "changeit"]
        run("keytool", "-importcert", "-keystore", store, *flags)
        return {"ssl.truststore.location": store, "ssl.truststore.password": "changeit"}

    identity, own, key = kafka.folder / "client.pem", tmp_path / "own.p12", tmp_path / "locked.key"
    run("openssl", "pkcs12", "-export", "-legacy", "-in", identity, "-out", own, "-passout", "pass:secret")
    run("openssl", "pkey", "-aes256", "-in", identity, "-out", key, "-passout", "pass:secret")
    trust = {"security.protocol": "SSL"} | keytool("pkcs12")
    stored = {"ssl.keystore.location": own, "ssl.keystore.password": "secret"}
    assert doctor(both("mutual"), settings=trust | stored)["ok"]
    locked = kafka.identity() | {"ssl.key.location": key, "ssl.key.password": "secret"}
    assert doctor(both("mutual"), settings=trust | locked)["ok"]

    def refusal(settings):
        config = write_settings(tmp_path / "bad.properties", trust | settings)
        result = client.run(HERALD, "doctor", both("tls"), "--config", config, check=False)
        assert result.returncode == 2
        return result.stderr

    assert "check the store's password" in refusal(stored | {"ssl.keystore.password": "wrong"})
    assert "check ssl.key.password" in refusal(locked | {"ssl.key.password": "wrong"})
    assert "No such file" in refusal({"ssl.truststore.location": tmp_path / "absent"})
    conversion = refusal(keytool("jks")).partition("convert it with: ")[2]
    run("sh", "-c", conversion, input="changeit\n" * 3)
    assert doctor(both("tls"), settings=trust | {"ssl.truststore.location": tmp_path / "trust.jks.p12"})["ok"]


@pytest.mark.parametrize(
    ("listener", "faults"),
    [
        ("localhost", {"localhost-advertised": [1, 2]}),
        ("container", {"internal-name": [1, 2]}),
        ("pod", {"internal-name": [1, 2]}),
        ("hidden", {"unroutable": [1, 2]}),
        ("elsewhere", {"closed-port": [1, 2]}),
        ("swapped", {"wrong-broker": [1, 2]}),
        ("partial", {"missing-listener": [2]}),
    ],
)
def test_a_wrong_advertised_address_is_named(kafka, doctor, listener, faults):
    assert codes(doctor(address(listener))) == faults


def test_a_firewall_is_unroutable(kafka, doctor):
    assert codes(doctor(address("firewalled"), "--timeout", 5)) == {"unroutable": [1, 2]}


def test_localhost_is_fine_on_the_brokers_own_machine(kafka, doctor, server):
    assert doctor(address("localhost", host="localhost"), host=server)["ok"]
    report = doctor(address("localhost"), host=server)
    assert report["ok"] and codes(report, "warnings")["localhost-only"] == [1, 2]


def test_settings_that_do_not_fit_the_listener_are_named(kafka, doctor):
    tls = kafka.java("SSL")
    for listener, settings, code, words in [
        ("tls", None, "tls-required", "security.protocol=SSL"),
        ("plain", tls, "plaintext-listener", "speaks plaintext"),
        ("sasl", None, "sasl-required", "SCRAM-SHA-512"),
        ("sasl", None, "sasl-required", "security.protocol=SASL_PLAINTEXT,"),
        ("secure", tls, "sasl-required", "SCRAM-SHA-512"),
        ("secure", tls, "sasl-required", "security.protocol=SASL_SSL,"),
        ("plain", kafka.java("SASL_PLAINTEXT"), "sasl-not-enabled", "does not use SASL"),
        ("secure", kafka.java("SASL_SSL", "SCRAM-SHA-256"), "sasl-mechanism", "SCRAM-SHA-512"),
        ("secure", kafka.java("SASL_SSL", password="wrong"), "wrong-credentials", "SCRAM-SHA-512 login"),
        ("secure", kafka.java("SASL_SSL", "PLAIN", password="wrong"), "wrong-credentials", "PLAIN login"),
        ("tls", tls | {"ssl.truststore.location": kafka.folder / "stranger.crt"}, "certificate-untrusted", "CN=ca"),
        ("expired", tls, "certificate-expired", "expired on 2"),
        ("mutual", tls, "client-certificate", "requires a client certificate"),
    ]:
        [fault] = doctor(address(listener), settings=settings)["faults"]
        assert fault["code"] == code and words in fault["cause"] + fault["fix"], fault


def test_a_certificate_that_lacks_the_advertised_name(kafka, doctor, server):
    report = doctor(address("misnamed"), settings=kafka.java("SSL"), host=server)
    assert codes(report) == {"certificate-name": [1, 2]}
    assert f"lacks the name 10.99.0.1; it has IP Address:{SERVER}" in report["faults"][0]["cause"]


def backends(listener):
    return [(SERVER, port(listener, broker)) for broker in (1, 2)]


def test_a_balancer_is_a_fault_unless_it_is_only_for_bootstrap(kafka, doctor, server):
    with server.serve(SERVER, 7000, balance(server.connect, *backends("shared"))):
        assert codes(doctor(address("shared"))) == {"shared-address": [1, 2]}
    with (
        server.serve(SERVER, 7001, balance(server.connect, *backends("elsewhere"))),
        server.serve(SERVER, 7002, balance(server.connect, backends("elsewhere")[1])),
    ):
        assert codes(doctor(address("elsewhere"))) == {"shared-address": [1]}
    with server.serve(SERVER, 0, balance(server.connect, *backends("plain"))) as balancer:
        report = doctor(balancer)
        assert report["ok"] and not report["warnings"]
    assert codes(doctor(address("plain")), "warnings") == {"single-bootstrap": []}


def test_an_address_that_leads_to_another_cluster_or_listener(kafka, doctor, server, tmp_path):
    other = Kafka(server, tmp_path, "Other-cluster-000000AA", {"plain": LISTENERS["plain"]}, "127.0.0.1:9001")
    with (
        other.stack,
        server.serve(SERVER, 7001, balance(server.connect, (SERVER, port("plain", 9)))),
        server.serve(SERVER, 7002, balance(server.connect, (SERVER, port("plain", 2)))),
    ):
        other.start(9)
        report = doctor(address("elsewhere"))
        assert codes(report) == {"wrong-cluster": [1]}
        assert codes(report, "warnings")["other-listener"] == [2]
        assert codes(doctor(f"{address('plain')},{address('plain', 9)}")) == {"mixed-bootstrap": []}


def test_identity_that_cannot_be_established_is_said_to_be(kafka, doctor):
    report = doctor(both("secure"), settings=kafka.java("SASL_SSL", "PLAIN", "limited"))
    assert report["ok"] and codes(report, "warnings") == {"identity-unknown": [1, 2]}


def test_a_web_server_is_named_with_or_without_tls(kafka, doctor, server):
    def web(connection):
        http.server.BaseHTTPRequestHandler(connection, ("client", 0), None)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(kafka.folder / "server.pem")

    def secure_web(connection):
        with context.wrap_socket(connection, server_side=True) as secured:
            web(secured)

    with server.serve(SERVER, 7001, web), server.serve(SERVER, 7002, secure_web):
        assert codes(doctor(address("elsewhere"))) == {"http-server": [1, 2]}
        assert list(codes(doctor(f"{SERVER}:7002", settings={"security.protocol": "SSL"}))) == ["http-server"]


def test_a_controller_and_a_dead_bootstrap_address(kafka, doctor, server):
    assert list(codes(doctor(kafka.controller, host=server))) == ["not-a-broker"]
    report = doctor(f"{SERVER}:1,absent.example.com:9092,{address('plain')}")
    assert [row["result"] for row in report["bootstrap"] + report["brokers"]] == [
        "closed-port",
        "unknown-name",
        *["ok"] * 3,
    ]


def test_the_text_has_a_row_per_broker_then_one_cause_and_one_fix(kafka, client):
    result = client.run(HERALD, "doctor", both("localhost"), *PATIENT, check=False)
    assert result.returncode == 1
    lines = [line.split() for line in result.stdout.splitlines() if line]
    assert [line[0] for line in lines] == ["BROKER", "bootstrap", "bootstrap", "1", "2", "Cause:", "Fix:"]
    assert lines[3][1:3] == [address("localhost", host="localhost"), "localhost-advertised"]


def test_all_brokers_are_tried_at_once(doctor, server):
    """Each of these answers only once all have been dialled."""
    count = 40
    together = threading.Barrier(count)

    def answer(connection):
        connection.recv(999)
        together.wait()
        connection.sendall(b"HTTP")

    nodes = [{"NodeId": node, "Host": SERVER, "Port": 7100 + node} for node in range(count)]
    with contextlib.ExitStack() as stack:
        entry = stack.enter_context(server.serve(SERVER, 0, scripted_broker("Metadata", Brokers=nodes, Topics=[])))
        for node in nodes:
            stack.enter_context(server.serve(SERVER, node["Port"], answer))
        assert codes(doctor(entry)) == {"http-server": list(range(count))}


@pytest.mark.parametrize(
    ("answer", "code"),
    [(b"\0\0\1\0cut", "hung-up"), (b"\x7f\0\0\0", "not-kafka"), (b"\0\0\0\5\r\n\r\nx", "not-kafka")],
)
def test_a_truncated_oversized_or_garbled_reply(doctor, server, answer, code):
    with server.serve(SERVER, 0, lambda connection: (connection.recv(999), connection.sendall(answer))) as peer:
        assert list(codes(doctor(peer))) == [code]


def test_a_reply_that_trickles_for_ever_meets_the_deadline(doctor, server):
    def trickle(connection):
        while not threading.Event().wait(0.05):
            connection.sendall(b"\0\1")

    with server.serve(SERVER, 0, trickle) as peer:
        report = doctor(f"{peer},{SILENT}:9092", "--timeout", 2)
    assert [row["result"] for row in report["bootstrap"]] == ["silent", "unroutable"]


def test_a_silent_name_server_meets_the_deadline(client, tmp_path):
    resolver = tmp_path / "resolv.conf"
    resolver.write_text(f"nameserver {SILENT}\noptions timeout:30 attempts:5\n")
    mounted = ("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/resolv.conf && exec "$@"', resolver)
    result = client.run(*mounted, HERALD, "doctor", "kafka.example.com:9092", "--timeout", 0.5, check=False)
    assert result.returncode == 1 and "not resolved in time" in result.stdout


def test_a_brokers_text_cannot_control_the_terminal(client, server):
    text = "\x1b]0;title\x07\x9b2J\n"
    with server.serve(SERVER, 0, scripted_broker("Metadata", Host=text, ClusterId=text)) as peer:
        output = client.run(HERALD, "doctor", peer, *PATIENT, check=False).stdout
    assert r"\x1b]0;title\x07\xc2\x9b2J\x0a" in output
    assert output.isascii() and output.replace("\n", "").isprintable()


def test_a_kafka_cluster_supplies_the_address_and_the_authority(kafka, doctor, client, kubernetes):
    listener = {"name": "public", "type": "nodePort", "port": 9094, "tls": True, "insecure": True}
    listeners = [{"name": "apps", "type": "internal", "port": 9092}, listener]
    kubernetes.request("POST", "", kafka_cluster("checked", spec={"listeners": listeners}))
    status = {"listeners": [{"name": "public", "bootstrapServers": both("tls")}]}
    kubernetes.request("PATCH", "/checked/status", {"status": status})
    kubernetes.kubectl("create", "secret", "generic", "checked-ca", "--from-file", kafka.folder / "ca.crt")
    host, number = kubernetes.address.split(":")
    cluster = ("--cluster", "checked", "--kubeconfig", kubernetes.kubeconfig)
    with client.serve(host, int(number), balance(lambda *to: socket.create_connection(to), (host, number))):
        assert [row["address"] for row in doctor(*cluster)["brokers"] if row["result"] == "ok"] == both("tls").split(
            ","
        )
        unpublished = client.run(HERALD, "doctor", *cluster, "--listener", "apps", check=False)
    assert unpublished.returncode == 2 and "not published yet" in unpublished.stderr
    kubernetes.request("DELETE", "/checked")
