"""Lint and Kafka's own KafkaConfig judge the same generated files."""

import json
import os
import random
import re
from collections import defaultdict
from pathlib import Path

from programs import HERALD, ROOT, run

CASES = 5000
NAMES = ["PLAINTEXT", "SSL", "SASL_SSL", "SASL_PLAINTEXT", "INSIDE", "EDGE_1", "CONTROLLER", "QUORUM"]
PROTOCOLS = NAMES[:4]
HOSTS = ["", "localhost", "kafka-1.example.com", "a_b", "10.0.0.1", "127.0.0.1", "[::1]", "[::]", "[fe80::1%3]"]
ODD_HOSTS = ["0.0.0.0", "0.0.0.0", "::1", "[::1", "a b", "a/b", "*", "300.1.1.1", "é", "10.0.0.1", "[2001:db8::1]"]
ODD_PORTS = ["9092", "9093", "0", "-1", "70000", "", "+1", "x", "99999999999", "09092"]
ODD_VALUES = {
    "process.roles": ["broker", "controller", "controller, broker", "broker,broker", "Broker", "broker,", ""],
    "node.id": ["0", "1", "2", "-1", "+1", "one", ""],
    "broker.id": ["1", "2", "-1", "x"],
    "controller.listener.names": ["controller", "CONTROLLER,QUORUM", "QUORUM, CONTROLLER", "SSL", "PLAINTEXT", ""],
    "inter.broker.listener.name": [*NAMES, "inside", ""],
    "security.inter.broker.protocol": [*PROTOCOLS, "ssl", "INSIDE", ""],
    "sasl.enabled.mechanisms": ["PLAIN", "GSSAPI,PLAIN", "plain", ""],
    "listener.name.inside.sasl.enabled.mechanisms": ["PLAIN", "GSSAPI"],
    "sasl.mechanism.inter.broker.protocol": ["PLAIN", "GSSAPI"],
    "controller.quorum.voters": [
        "1@a:1,2@b:2",
        "2@[::1]:1",
        "a:1",
        "1@a",
        "1@:1",
        "x@a:1",
        "1@a:70000",
        "1@C://a:1",
        "",
    ],
    "controller.quorum.bootstrap.servers": ["a:1,b:2", "a", "1@a:1", "a:70000", "C://a:1", ":1", ""],
    "controller.quorum.auto.join.enable": ["true", "False"],
    "listener.security.protocol.map": ["CONTROLLER:PLAINTEXT", "CONTROLLER", "CONTROLLER:TLS", ":SSL", ""],
    "listeners": ["CONTROLLER://:9093", "PLAINTEXT://:9092", "localhost:9092", "://:1", ""],
    "advertised.listeners": ["CONTROLLER://a:9093", "PLAINTEXT://a:9092", "PLAINTEXT://a", ""],
}


def sound_settings(rng):
    roles = rng.choice(["broker", "broker,controller", "broker,controller", "controller"])
    names = rng.sample(NAMES[:6], rng.randint(1, 3)) if "broker" in roles else []
    bound = names + ["CONTROLLER"] * ("controller" in roles)
    protocols = [f"{name}:{rng.choice(PROTOCOLS[:2] * 4 + PROTOCOLS)}" for name in [*names, "CONTROLLER"]]
    settings = {
        "log.dirs": "/data",
        "process.roles": roles,
        "node.id": "1",
        "controller.listener.names": "CONTROLLER",
        "listeners": ",".join(f"{name}://{rng.choice(HOSTS)}:{9092 + i}" for i, name in enumerate(bound)),
        "listener.security.protocol.map": ",".join(protocols),
    }
    if names:
        settings["inter.broker.listener.name"] = names[0]
    if rng.random() < 0.7:
        advertised = names if names and rng.random() < 0.7 else bound
        settings["advertised.listeners"] = ",".join(f"{name}://{rng.choice(HOSTS)}:9092" for name in advertised)
    if rng.random() < 0.6:
        settings["controller.quorum.voters"] = "1@a:9093" if "controller" in roles else "2@a:9093"
    else:
        settings["controller.quorum.bootstrap.servers"] = "a:9093"
    return settings


def disturb(rng, settings):
    key = rng.choice(["listeners", "advertised.listeners"] * 4 + list(ODD_VALUES))
    if key not in settings or rng.random() < (0.15 if key.endswith("listeners") else 0.5):
        settings[key] = rng.choice(ODD_VALUES[key])
        return
    if rng.random() < 0.25:
        del settings[key]
        return
    entries = settings[key].split(",")
    entry = entries.pop(rng.randrange(len(entries)))
    changes = [[], [entry, entry], [entry, ""], [entry.lower()], [f" {entry} "]]
    if key.endswith("listeners"):
        changes += [
            [re.sub("//.*:", f"//{rng.choice(ODD_HOSTS)}:", entry)],
            [re.sub("//.*:", "//0.0.0.0:", entry)],
            [re.sub(r"\d+$", rng.choice(ODD_PORTS), entry)],
            [re.sub(r"^\w+", rng.choice(NAMES), entry)],
            [entry, f"{rng.choice(NAMES)}://{rng.choice(HOSTS)}:{rng.choice(ODD_PORTS[:3])}"],
            [re.sub("//.*:", "//10.0.0.1:", entry), "SSL://[::1]:9092"],
        ]
    settings[key] = ",".join(entries + rng.choice(changes))


def generated_file(rng):
    settings = sound_settings(rng)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        disturb(rng, settings)
    end = rng.choice(["\n", "\r\n", "\r"])
    comma, colon = rng.choice([(",", ":"), (f",\\{end}   ", "\\:"), (",", "\\u003a")])
    return "".join(
        f"{rng.choice(['', ' ', '#x=y' + end])}{key}{rng.choice(['=', ' = ', ': '])}"
        f"{value.replace(':', colon).replace(',', comma)}{rng.choice(['', ' '])}{end}{end}"
        for key, value in settings.items()
    )


def kafkas_own_rules():
    """The rules that the manual marks as Kafka's own."""
    section = (ROOT / "docs/lint.md").read_text().split("### What Kafka refuses")[1].split("###")[0]
    return set(re.findall(r"^\| `([a-z-]+)` \|", section, re.MULTILINE))


def test_lint_refuses_exactly_what_kafka_refuses(tmp_path):
    kafka = Path(os.environ["KAFKA_HOME"])
    version = next(kafka.glob("libs/kafka-clients-*.jar")).stem.removeprefix("kafka-clients-")
    rng = random.Random(1)
    files = {f"{index}.properties": generated_file(rng) for index in range(CASES)}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())

    program = Path(__file__).with_name("KafkaVerdicts.java")
    java = run("java", "-XX:TieredStopAtLevel=1", "-cp", kafka / "libs/*", program, *files, cwd=tmp_path)
    refusals = dict(zip(files, re.findall("^verdict:(.*)", java.stdout, re.MULTILINE), strict=True))
    lint = run(
        Path(HERALD).resolve(), "lint", "-o", "json", "--kafka-version", version, *files, cwd=tmp_path, check=False
    )
    assert lint.returncode == 1, lint.stderr

    own = kafkas_own_rules()
    fired = defaultdict(set)
    for finding in json.loads(lint.stdout)["findings"]:
        if finding["rule"] in own:
            fired[finding["file"]].add(finding["rule"])
    disagreements = [
        f"Kafka: {refusals[name] or 'accepts'}\nlint: {fired[name] or 'accepts'}\n{text!r}"
        for name, text in files.items()
        if bool(refusals[name]) != bool(fired[name])
    ]
    assert not disagreements, f"{len(disagreements)} disagreements\n" + "\n\n".join(disagreements[:10])
    assert sum(not refusal for refusal in refusals.values()) >= CASES / 3
    # A rule that only ever fires beside another has not been put to the test.
    alone = {rule for rules in fired.values() if len(rules) == 1 for rule in rules}
    assert alone == own - {"advertised-controller"}
