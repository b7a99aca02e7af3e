"""Rendered files start real brokers, and a laptop that can reach only a bastion uses them through ssh.

Each machine is a network namespace:  laptop -- bastion -- broker 0, broker 1.  The bastion does not route.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from programs import HERALD, kafka_cluster, run, wait_until

BROKERS = ["10.77.1.2", "10.77.1.3"]
BASTION = "10.77.0.1"
SCRAM = {"authentication": {"type": "scram-sha-512"}}
TUNNELLED = {
    "plain": {"insecure": True},
    "tls": {"tls": True, "authentication": {"type": "tls"}},
    "sasl": {"insecure": True} | SCRAM,
    "sasl-tls": {"tls": True} | SCRAM,
}


class Site:
    def __init__(self, folder, cleanup):
        self.folder = folder
        self.cleanup = cleanup
        self.servers = {}

    def namespace(self, machine):
        return f"hr-{os.getpid()}-{machine}"

    def run(self, machine, *command, **options):
        return run("ip", "netns", "exec", self.namespace(machine), *command, cwd=self.folder, **options)

    def serve(self, name, machine, *command, **options):
        with (self.folder / f"{name}.log").open("w") as log:
            command = ["ip", "netns", "exec", self.namespace(machine), *command]
            server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        self.servers[name] = server
        self.cleanup.callback(server.wait)
        self.cleanup.callback(server.kill)

    def wait_until(self, condition, what):
        def checked():
            for name, server in self.servers.items():
                assert server.poll() is None, (self.folder / f"{name}.log").read_text()[-4000:]
            return condition()

        wait_until(checked, what)

    def wait_for_port(self, machine, port):
        self.wait_until(lambda: self.run(machine, "ss", "-Hltn", f"sport = {port}").stdout, f"port {port}")

    def connect_machines(self):
        def ip(machine, *commands):
            run("ip", "-n", self.namespace(machine), "-batch", "-", input="\n".join(commands))

        for machine in "bastion", "laptop", "broker0", "broker1":
            run("ip", "netns", "add", self.namespace(machine))
            self.cleanup.callback(run, "ip", "netns", "delete", self.namespace(machine))
            ip(machine, "link set lo up")
        for bridge, address in ("outer", BASTION), ("inner", "10.77.1.1"):
            ip("bastion", f"link add {bridge} up type bridge", f"address add {address}/24 dev {bridge}")
        plugs = {"laptop": ("outer", "10.77.0.2")} | {f"broker{n}": ("inner", host) for n, host in enumerate(BROKERS)}
        for machine, (bridge, address) in plugs.items():
            ip("bastion", f"link add {machine} up master {bridge} type veth peer eth0 netns {self.namespace(machine)}")
            ip(machine, f"address add {address}/24 dev eth0", "link set eth0 up")

    def issue(self, path, authority=None, name=None):
        """Writes a key and its certificate, and both in one file."""
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
        command += ["-subj", f"/CN={Path(path).name}", "-keyout", f"{path}.key", "-out", f"{path}.crt"]
        if authority:
            command += ["-CA", f"{authority}.crt", "-CAkey", f"{authority}.key"]
            command += ["-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={name}"]
        run(*command, cwd=self.folder)
        parts = [(self.folder / f"{path}.{part}").read_text() for part in ("key", "crt")]
        (self.folder / f"{path}.pem").write_text("".join(parts))

    def render(self, *options):
        listeners = [{"name": "direct", "type": "internal", "port": 9092}]
        for n, (name, security) in enumerate(TUNNELLED.items()):
            listeners.append(
                {"name": name, "type": "localhost", "port": 9093 + n, "basePort": 19000 + 100 * n} | security
            )
        manifest = json.dumps(
            kafka_cluster(
                spec={
                    "listeners": listeners,
                    "config": {"group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 2},
                }
            )
        )
        machines = ["--hosts", ",".join(BROKERS), "--bastion", f"root@{BASTION}"]
        return run(HERALD, "render", "-f", "-", *machines, *options, input=manifest).stdout

    def start_broker(self, n):
        machine = f"broker{n}"
        home = self.folder / machine
        home.mkdir()
        self.issue(f"{machine}/internal", "internal-ca", f"IP:{BROKERS[n]}")
        shutil.copy(self.folder / "internal-ca.crt", home / "internal-ca.pem")
        shutil.copy(self.folder / "clients-ca.crt", home / "listener.tls.clients.pem")
        for listener in "tls", "sasl-tls":
            self.issue(f"{machine}/listener.{listener}", "clients-ca", "DNS:localhost")
        properties = home / "server.properties"
        properties.write_text(self.render("--broker", n, "--cert-dir", home) + f"log.dirs={home}/data\n")

        kafka = Path(os.environ["KAFKA_HOME"]) / "bin"
        env = os.environ | {"LOG_DIR": str(home), "KAFKA_HEAP_OPTS": "-Xmx384m"}
        formatting = ["format", "-t", "5L6g3nShT-eMCtK--X86sw", "-c", properties]
        formatting += ["--add-scram", "SCRAM-SHA-512=[name=app,password=secret]"]
        self.run(machine, kafka / "kafka-storage.sh", *formatting, env=env)
        self.serve(machine, machine, kafka / "kafka-server-start.sh", properties, env=env)

    def open_tunnels(self):
        for key in "host", "user":
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key)
        # sshd wants this empty folder, which its service would have made.
        Path("/run/sshd").mkdir(exist_ok=True)
        (self.folder / "sshd_config").write_text(
            f"ListenAddress {BASTION}\nHostKey {self.folder}/host\nAuthorizedKeysFile {self.folder}/user.pub\n"
            "StrictModes no\nPidFile none\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        )
        (self.folder / "known_hosts").write_text(f"{BASTION} {(self.folder / 'host.pub').read_text()}")
        (self.folder / "ssh_config").write_text(
            f"IdentityFile {self.folder}/user\nIdentitiesOnly yes\nBatchMode yes\n"
            f"UserKnownHostsFile {self.folder}/known_hosts\n"
        )
        self.serve("sshd", "bastion", "/usr/sbin/sshd", "-De", "-f", self.folder / "sshd_config")
        self.wait_for_port("bastion", 22)
        commands = [line.lstrip("# ") for line in self.render().splitlines() if line.startswith("#   ssh ")]
        for n, command in enumerate(commands):
            self.serve(f"ssh{n}", "laptop", "ssh", "-F", self.folder / "ssh_config", *shlex.split(command)[1:])
        for n in range(len(TUNNELLED)):
            self.wait_for_port("laptop", 19001 + 100 * n)

    def round_trip(self, machine, listener):
        view = json.loads(self.render("-o", "json"))["listeners"][listener]
        settings = {"bootstrap.servers": view["bootstrapServers"], "security.protocol": view["protocol"]}
        if view["protocol"].endswith("SSL"):
            settings |= {"ssl.ca.location": "clients-ca.crt", "ssl.endpoint.identification.algorithm": "https"}
        if view["protocol"] == "SSL":
            settings |= {"ssl.certificate.location": "app.crt", "ssl.key.location": "app.key"}
        if view["protocol"].startswith("SASL"):
            settings |= {"sasl.mechanism": "SCRAM-SHA-512", "sasl.username": "app", "sasl.password": "secret"}
        client = Path(__file__).with_name("round_trip.py")
        return json.loads(self.run(machine, sys.executable, client, listener, json.dumps(settings)).stdout)

    def list_directly(self, machine):
        return self.run(machine, "kcat", "-b", f"{BROKERS[0]}:9092", "-L", "-m", "1", check=False)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as cleanup:
        site = Site(tmp_path_factory.mktemp("site"), cleanup)
        site.connect_machines()
        site.issue("internal-ca")
        site.issue("clients-ca")
        site.issue("app", "clients-ca", "DNS:app")
        for n in range(len(BROKERS)):
            site.start_broker(n)
        site.open_tunnels()
        site.wait_until(lambda: " 2 brokers:" in site.list_directly("bastion").stdout, "Kafka")
        yield site


@pytest.mark.parametrize(
    ("machine", "listener", "protocol", "brokers"),
    [
        ("bastion", "direct", "PLAINTEXT", [f"{host}:9092" for host in BROKERS]),
        ("laptop", "plain", "PLAINTEXT", ["localhost:19000", "localhost:19001"]),
        ("laptop", "tls", "SSL", ["localhost:19100", "localhost:19101"]),
        ("laptop", "sasl", "SASL_PLAINTEXT", ["localhost:19200", "localhost:19201"]),
        ("laptop", "sasl-tls", "SASL_SSL", ["localhost:19300", "localhost:19301"]),
    ],
)
def test_messages_reach_every_broker(site, machine, listener, protocol, brokers):
    assert f"# {listener} ({protocol}): {','.join(brokers)}\n" in site.render()
    assert site.round_trip(machine, listener) == {"brokers": brokers, "messages": ["to 0", "to 1"]}


def test_laptop_needs_the_tunnels(site):
    assert "Network is unreachable" in site.list_directly("laptop").stderr
