"""All four protocols and every kind of authentication on one cluster: who gets in, and certificates that follow."""

import contextlib
import dataclasses
import json
import re
import secrets
import uuid

import pytest
from harness import (
    Client,
    assert_java_round_trip,
    assert_reaches_every_broker,
    assert_refused,
    eventually,
    examples,
    forwarded,
    get,
    herald,
    holds,
    inside,
    kubectl,
    lab,
    outside,
    pki,
    under_load,
    watching,
)
from harness.clients import SCRAM_KCAT, scratch_file
from harness.oauth import java_client_with_token, produce_with_token

MARK = secrets.token_hex(8)  # in every password, so that one search finds any of them
PASSWORDS = {
    "app": f"app-{MARK}",
    "root": f"root-{MARK}",
    "quoted": f'a "b" \\c\\ ${{x}}; admin="true" {MARK}',
    "accented": f"pässwörd-密码-{MARK}",
}
ROOT_AUTHORITY = pki.issue("Example root")
AUTHORITY = pki.issue("Example issuer", ROOT_AUTHORITY, authority=True)
TOKENS = pki.TokenIssuer()
WRONG_PASSWORD = "Authentication failed"
WRONG_CERTIFICATE = "alert .*certificate"


def user(name, **more):
    return {"name": name, "passwordSecret": {"name": "logins", "key": name}} | more


def listener(name, kind, port, authentication, **more):
    return {"name": name, "type": kind, "port": port, "tls": True, "authentication": authentication} | more


OAUTH = examples.listener("oauth") | {"port": 9098}
OAUTH["authentication"]["config"]["oauthbearer.sasl.oauthbearer.jwks.endpoint.url"] = "file:/jwks/jwks.json"
JWKS_MOUNT = {
    "containers": [{"name": "kafka", "volumeMounts": [{"name": "jwks", "mountPath": "/jwks"}]}],
    "volumes": [{"name": "jwks", "configMap": {"name": "jwks"}}],
}
USERS = [user("app"), user("root", admin=True), user("quoted"), user("accented")]
SPEC = {
    "controllers": {"replicas": 1},
    "brokers": {"podTemplate": {"spec": JWKS_MOUNT}},
    "config": {
        "offsets.topic.num.partitions": 3,
        "group.initial.rebalance.delay.ms": 0,
        "user.note": "one line\nsuper.users=User:app\\",
    },
    "users": USERS,
    "listeners": [
        {"name": "apps", "type": "internal", "port": 9092},
        listener("nodes", "nodePort", 9093, {"type": "tls"}),
        listener("scram", "internal", 9094, {"type": "scram-sha-256"}, tls=False),
        listener("public", "loadBalancer", 9095, {"type": "scram-sha-512"}, certificate={"extraNames": ["k.test"]}),
        listener("laptop", "localhost", 9096, {"type": "scram-sha-512"}, basePort=19092),
        examples.listener("plain-auth") | {"port": 9097},
        OAUTH,
        listener("own", "internal", 9099, {"type": "tls", "secretName": "clients"}, certificate={"secretName": "own"}),
    ],
}


def own_certificate(namespace, brokers=("*",), **options):
    domain = f"{namespace.name}.svc.cluster.local"
    names = [f"events-own-bootstrap.{domain}", *(f"{broker}.events-broker.{domain}" for broker in brokers)]
    return pki.issue("Kafka", AUTHORITY, names, **options)


def supply(namespace, issued, key=None):
    """As cert-manager lays it out, with a chain and without ca.crt."""
    namespace.put_secret("own", {"tls.crt": issued.pem() + AUTHORITY.pem(), "tls.key": key or issued.key_pem()})


def client_of(cluster, name, login="app"):
    """The client that a listener should let in."""
    trust = {"ca": cluster.authority()}
    password = {"user": login, "password": PASSWORDS[login]}
    issued = cluster.namespace.secret(f"events-user-{login}")
    host, security = {
        "apps": (inside, {}),
        "nodes": (outside, trust | {"identity": issued["tls.key"] + issued["tls.crt"]}),
        "scram": (inside, password | {"mechanism": "SCRAM-SHA-256"}),
        "public": (outside, trust | password),
        "laptop": (outside, trust | password),
        "plain": (inside, trust | password | {"mechanism": "PLAIN"}),
        "oauth": (inside, trust),
        "own": (inside, {"ca": ROOT_AUTHORITY.pem(), "identity": pki.issue(login, ROOT_AUTHORITY).identity()}),
    }[name]
    return cluster.client(name, host, **security)


def served(cluster, name):
    """The certificate that each broker shows on a listener."""
    return [pki.served_certificate(inside, address) for address in cluster.advertised(name).values()]


def assert_let_in(client):
    eventually(lambda: client.kcat("-L", "-m", 5), timeout=60)


@pytest.fixture(scope="module")
def created(cluster, namespace, balancers):
    plain_users = json.dumps(examples.read("plain-auth")[1][0]).replace("change-me", PASSWORDS["app"])
    jwks = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "jwks"}, "data": {"jwks.json": TOKENS.jwks()}}
    namespace.apply(json.loads(plain_users), jwks)
    namespace.put_secret("logins", PASSWORDS)
    namespace.put_secret("clients", {"ca.crt": ROOT_AUTHORITY.pem()})
    supply(namespace, own_certificate(namespace))
    cluster.apply(SPEC).wait().client("apps", inside).create_topic("orders")
    return cluster


@pytest.fixture
def events(created):
    return created.reset(SPEC).wait()


@pytest.fixture(scope="module")
def topic(created):
    return created.client("apps", inside).create_spread_topic(3)


@pytest.mark.parametrize(
    "name, protocol",
    [
        ("apps", "PLAINTEXT"),
        ("nodes", "SSL"),
        ("own", "SSL"),
        ("scram", "SASL_PLAINTEXT"),
        ("public", "SASL_SSL"),
        ("laptop", "SASL_SSL"),
        ("plain", "SASL_SSL"),
    ],
)
def test_kcat_and_java_get_in_with_host_names_verified(events, topic, name, protocol):
    assert events.listener(name)["protocol"] == protocol
    client = client_of(events, name)
    with forwarded(events, name, range(3)) if name == "laptop" else contextlib.nullcontext():
        assert_reaches_every_broker(client, events.advertised(name), topic)
        assert_java_round_trip(client, topic)


def test_a_signed_token_gets_in(events, topic):
    client = client_of(events, "oauth")
    assert produce_with_token(client, topic, TOKENS.token()) == "delivered"
    assert_java_round_trip(java_client_with_token(client, TOKENS.token()), topic)


@pytest.mark.parametrize("fault", ["unsigned", "expired", "another issuer"])
def test_a_bad_token_is_refused(events, topic, fault):
    issuer = pki.TokenIssuer() if fault == "another issuer" else TOKENS
    token = issuer.token(signed=fault != "unsigned", seconds_left=-600 if fault == "expired" else 3600)
    assert "invalid_token" in produce_with_token(client_of(events, "oauth"), topic, token)


def test_oauth_without_a_validator_is_refused(cluster, namespace):
    trusting = listener("oauth", "internal", 9093, {"type": "custom", "mechanism": "OAUTHBEARER"})
    manifest = cluster.manifest({"listeners": [trusting]}) | {"metadata": {"name": "trusting"}}
    result = namespace.kubectl("create", "--dry-run=server", "--filename=-", input=json.dumps(manifest), check=False)
    assert result.returncode != 0
    assert "would accept unsigned tokens" in result.stderr


@pytest.mark.parametrize("name", ["scram", "public", "plain"])
def test_a_wrong_password_is_refused(events, name):
    assert_refused(dataclasses.replace(client_of(events, name), password="wrong"), WRONG_PASSWORD)


def test_a_missing_or_foreign_client_certificate_is_refused(events):
    nodes, own = client_of(events, "nodes"), client_of(events, "own")
    for client, identity in ((nodes, ""), (nodes, own.identity), (own, nodes.identity)):
        assert_refused(dataclasses.replace(client, identity=identity), WRONG_CERTIFICATE)


@pytest.mark.parametrize("role, port", [("broker", 9091), ("controller", 9090)])
def test_an_admins_certificate_opens_no_internal_port(events, namespace, role, port):
    address = f"events-{role}-0.events-{role}.{namespace.name}.svc.cluster.local:{port}"
    admin = client_of(events, "nodes", "root")
    # Otherwise the client would hang up first, as it does not trust the internal authority.
    trusting = {"enable.ssl.certificate.verification": "false"}
    assert_refused(Client(address, inside, admin.ca, admin.identity, extra=trusting), WRONG_CERTIFICATE)


CLUSTER_CHANGES = {
    "a user": "configs --alter --entity-type users --entity-name extra --add-config SCRAM-SHA-512=[password=extra]",
    "a broker setting": "configs --alter --entity-type brokers --entity-default --add-config log.retention.ms=86400000",
    "a voter": "metadata-quorum remove-controller --controller-id 9005 --controller-directory-id " + "Q" * 22,
    "an ACL": "acls --add --allow-principal User:app --operation All --cluster",
}


@pytest.mark.parametrize(
    "name, change", [*(("public", change) for change in CLUSTER_CHANGES), ("apps", "a user"), ("nodes", "a user")]
)
def test_only_an_admin_changes_the_cluster(events, name, change):
    result = client_of(events, name).tool(*CLUSTER_CHANGES[change].split(), check=False)
    assert result.returncode != 0
    assert re.search("ClusterAuthorizationException|authorization failed", result.stdout + result.stderr)


def test_users_are_added_changed_and_removed_live_and_others_are_left_alone(events, namespace):
    def login(name, password):
        return dataclasses.replace(client_of(events, "public"), user=name, password=password)

    # The admin is known by its certificate in one call, and by its password in the other.
    by_hand = "--alter --entity-type users --entity-name by-hand --add-config SCRAM-SHA-512=[password=by-hand]"
    client_of(events, "nodes", "root").tool("configs", *by_hand.split())
    admin = client_of(events, "public", "root")
    admin.tool("acls", "--add", "--allow-principal", "User:by-hand", "--operation", "Read", "--topic", "private")
    first, second = f"first-{MARK}", f"second-{MARK}"
    with watching(events) as seen:
        namespace.put_secret("guest", {"password": first})
        events.patch({"users": [*USERS, {"name": "guest", "passwordSecret": {"name": "guest"}}]}).wait()
        assert_let_in(login("guest", first))

        namespace.put_secret("guest", {"password": second})
        assert_let_in(login("guest", second))
        assert_refused(login("guest", first), WRONG_PASSWORD)

        events.reset(SPEC).wait()
        assert_refused(login("guest", second), WRONG_PASSWORD)
    assert not seen.restarted
    assert_let_in(login("by-hand", "by-hand"))
    assert "User:by-hand" in admin.tool("acls", "--list", "--topic", "private")


@pytest.mark.parametrize("login", ["quoted", "accented"])
def test_an_awkward_password_works(events, login):
    client = client_of(events, "public", login)
    assert_let_in(client)
    assert "orders" in client.tool("topics", "--list").split()


def test_a_password_with_a_line_break_is_refused_and_the_last_one_stays(events, namespace):
    namespace.put_secret("logins", PASSWORDS | {"app": PASSWORDS["app"] + "\n"})
    try:
        message = events.wait_for_reason("CredentialsValid", "Refused", saying="line break")
        assert "Secret/logins" in message and MARK not in message
        assert_let_in(client_of(events, "public"))
    finally:
        namespace.put_secret("logins", PASSWORDS)
    events.wait(CredentialsValid=True)


def test_a_value_adds_no_line_to_the_properties(events, namespace):
    lines = namespace.exec("events-broker-0", "cat", "/herald/server.properties").splitlines()
    assert [line for line in lines if line.startswith("user.note") and "super.users" in line]
    assert not [line for line in lines if line.startswith("super.users") and "app" in line]


def test_a_listeners_secret_has_what_a_client_needs(events, namespace):
    secret, client = namespace.secret("events-public-client"), client_of(events, "public")
    assert secret["bootstrap.servers"] == client.bootstrap
    module = "org.apache.kafka.common.security.scram.ScramLoginModule"
    jaas = f'sasl.jaas.config={module} required username="app" password="{client.password}";\n'
    java = ("--command-config", scratch_file(secret["client.properties"] + jaas))
    assert "orders" in outside.run("kafka-topics.sh", "--bootstrap-server", client.bootstrap, *java, "--list").split()

    mounted = secret["librdkafka.properties"].replace("/etc/kafka-client/ca.crt", str(scratch_file(secret["ca.crt"])))
    login = f"sasl.username=app\nsasl.password={client.password}\n"
    assert '"orders"' in outside.run(*SCRAM_KCAT, "-F", scratch_file(mounted + login), "-L", "-m", 15)


def test_certificates_follow_a_new_bootstrap_address_with_no_restart(events, namespace):
    address = lab.balancer_address()
    with watching(events) as seen:
        lab.set_balancer(namespace, "events-public-bootstrap", {"ip": address})
        eventually(lambda: events.bootstrap("public") == f"{address}:9095")
        for broker in events.advertised("public").values():
            check = ("openssl", "s_client", "-connect", broker, "-CAfile", scratch_file(events.authority()))
            for name in (("-verify_ip", address), ("-verify_hostname", "k.test")):
                eventually(lambda check=check, name=name: outside.run(*check, *name, "-verify_return_error"))
        assert_let_in(client_of(events, "public"))
    assert not seen.restarted


def test_a_users_certificate_is_renewed_under_load_with_no_restart(events, namespace):
    with under_load(events, client_of(events, "own")) as seen:
        for key in (pki.rsa_key(), pki.ec_key()):
            issued = own_certificate(namespace, key=key)
            supply(namespace, issued, issued.key_pem(traditional=True))
            eventually(lambda issued=issued: served(events, "own") == 3 * [issued.certificate])
            assert_let_in(client_of(events, "own"))
    assert not seen.restarted


@pytest.mark.parametrize("fault, cause", [("expired", "expired"), ("mismatched", "key"), ("short", "events-broker-2.")])
def test_a_bad_certificate_is_reported_and_not_rolled_out(events, namespace, fault, cause):
    good = own_certificate(namespace)
    supply(namespace, good)
    eventually(lambda: served(events, "own") == 3 * [good.certificate])
    bad, key = {
        "expired": (own_certificate(namespace, days_left=-1), None),
        "mismatched": (own_certificate(namespace), good.key_pem()),
        "short": (own_certificate(namespace, ["events-broker-0", "events-broker-1"]), None),
    }[fault]
    supply(namespace, bad, key)
    try:
        assert cause in events.wait_for_reason("CredentialsValid", "Refused", saying="Secret/own")
        holds(lambda: served(events, "own") == 3 * [good.certificate], seconds=2)
    finally:
        supply(namespace, good)
    events.wait(CredentialsValid=True)


def test_brokers_cannot_read_an_authoritys_key(events, namespace):
    def may(verb, secret):
        account = f"system:serviceaccount:{namespace.name}:events-kafka"
        return namespace.kubectl("auth", "can-i", verb, f"secret/{secret}", "--as", account, check=False).stdout.strip()

    assert "PRIVATE KEY" in str(namespace.secret("events-authorities"))
    assert may("watch", "events-broker-0-plan") == "yes"
    assert {may(verb, "events-authorities") for verb in ("get", "list", "watch")} == {"no"}
    assert list(namespace.secret("events-ca")) == ["ca.crt"]
    token = "/var/run/secrets/kubernetes.io/serviceaccount/token"
    assert "No such file" in namespace.exec("events-broker-0", "ls", token, check=False).stderr


def test_the_network_policy_keeps_internal_ports_to_kafka_and_the_operator(events, namespace):
    rules = namespace.get("networkpolicy", "events-kafka")["spec"]["ingress"]
    peers = {port["port"]: rule.get("from") for rule in rules for port in rule["ports"]}
    for port in (9090, 9091):
        selected = [peer["podSelector"]["matchLabels"] for peer in peers[port]]
        assert selected == [{"kafka.herald.dev/cluster": "events"}, {"app.kubernetes.io/name": "herald"}]
    assert peers[9095] is None


def test_operator_and_kafka_meet_the_restricted_level(events, namespace):
    level = "pod-security.kubernetes.io/enforce"
    assert get("namespace", namespace.name)["metadata"]["labels"][level] == "restricted"
    assert len(events.ready_pods()) == 4
    # The API server warns of each running pod that the level would refuse.
    label = ("label", "--overwrite", "--dry-run=server", "namespace", herald.SYSTEM.name, f"{level}=restricted")
    result = kubectl(*label, check=False)
    assert (result.returncode, result.stderr) == (0, "")


def test_heralds_certificates_are_renewed_under_load_with_no_restart(events):
    before = served(events, "public")
    with under_load(events, client_of(events, "public")) as seen:
        events.patch({"certificates": {"lifetime": "60s"}})
        eventually(lambda: not set(served(events, "public")) & set(before), interval=1)
        assert_let_in(client_of(events, "public"))
    assert not seen.restarted


def test_no_secret_is_in_a_config_map_status_event_or_log(events, namespace):
    texts = {kind: json.dumps(namespace.get(kind)) for kind in ("configmaps", "kafkaclusters", "events", "pods")}
    texts["the operator's log"] = herald.logs()
    for pod in events.pods():
        texts |= {f"log of {pod}/{container}": namespace.logs(pod, container) for container in ("kafka", "sidecar")}
    assert "advertised.listeners" in texts["configmaps"]
    assert not [place for place, text in texts.items() if MARK in text or "PRIVATE KEY" in text]


@pytest.mark.soak
def test_the_authorities_are_rotated_under_load(events):
    old = client_of(events, "public")
    pods = list(events.patch({"certificates": {"lifetime": "120s"}}).wait().pods())
    with under_load(events, client_of(events, "apps")) as seen:
        events.annotate("rotate-authorities", uuid.uuid4().hex)
        eventually(lambda: events.authority().count("BEGIN CERTIFICATE") == 2)
        # A client that takes up the published bundle is never turned away.
        with under_load(events, client_of(events, "public")):
            eventually(lambda: all(seen.restarted.count(pod) >= 3 for pod in pods), timeout=900)
            eventually(lambda: old.ca.strip() not in events.authority())
            events.wait()
    assert seen.most_brokers_down == 1
    assert_refused(old, "certificate verify failed")
    for name in ("public", "nodes"):
        assert_reaches_every_broker(client_of(events, name), events.advertised(name))


@pytest.mark.soak
def test_deny_by_default_closes_topics_without_an_acl(events):
    events.patch({"denyByDefault": True}).wait()
    app, admin = client_of(events, "public"), client_of(events, "public", "root")
    assert "Topic authorization failed" in app.kcat("-L", "-t", "orders", "-m", 15)
    admin.produce("orders", ["from the admin"])
    admin.tool("acls", "--add", "--allow-principal", "User:app", "--operation", "Read", "--topic", "orders")
    eventually(lambda: "from the admin" in app.consume("orders"), timeout=60)


@pytest.mark.soak
def test_a_scale_up_waits_for_a_name_that_the_certificate_lacks(created, namespace):
    listed = own_certificate(namespace, [created.broker(n) for n in range(3)])
    supply(namespace, listed)
    try:
        eventually(lambda: served(created, "own") == 3 * [listed.certificate])
        created.scale(4).wait_for_reason("Ready", "ListenerPending", saying="lacks the name events-broker-3.")
        assert len(client_of(created, "own").metadata().brokers) == 3
    finally:
        supply(namespace, own_certificate(namespace))
    assert_reaches_every_broker(client_of(created.wait(), "own", "root"), created.advertised("own"))
