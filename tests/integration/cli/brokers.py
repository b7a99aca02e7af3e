"""A real Kafka cluster on the server host, with a listener for each way of being right or wrong."""

import base64
import contextlib
import datetime
import ipaddress
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from network import HIDDEN, SERVER, SILENT
from programs import run, wait_until

PASSWORD = "correct-horse"
MODULES = "org.apache.kafka.common.security"
CONTROLLER = "127.0.0.1:9000"


@dataclass
class Listener:
    protocol: str = "PLAINTEXT"
    advertised: str = SERVER + ":{port}"  # may also use {id}, and {other} for the other broker's port
    certificate: str = "server"
    mutual: bool = False


LISTENERS = {
    "plain": Listener(),
    "tls": Listener("SSL"),
    "mutual": Listener("SSL", mutual=True),
    "sasl": Listener("SASL_PLAINTEXT"),
    "secure": Listener("SASL_SSL"),
    "hidden": Listener(advertised=HIDDEN + ":{port}"),
    "hidden_secure": Listener("SASL_SSL", HIDDEN + ":{port}"),
    "hidden_mutual": Listener("SSL", HIDDEN + ":{port}", mutual=True),
    "localhost": Listener(advertised="localhost:{port}"),
    "container": Listener(advertised="kafka-{id}:{port}"),
    "pod": Listener(advertised="kafka-{id}.brokers.data.svc.cluster.local:{port}"),
    "firewalled": Listener(advertised=SILENT + ":{port}"),
    "elsewhere": Listener(advertised=SERVER + ":700{id}"),  # tests put things there
    "shared": Listener(advertised=SERVER + ":7000"),
    "swapped": Listener(advertised=SERVER + ":{other}"),
    "expired": Listener("SSL", certificate="expired"),
    "misnamed": Listener("SSL", HIDDEN + ":{port}", certificate="outside"),
    "partial": Listener(),  # only broker 1 has it
}


def port(listener, broker=1):
    return 9100 + 10 * list(LISTENERS).index(listener) + broker


def address(listener, broker=1, host=SERVER):
    return f"{host}:{port(listener, broker)}"


def script(name):
    return Path(os.environ["KAFKA_HOME"]) / f"bin/kafka-{name}.sh"


def write_settings(path, settings):
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    return path


def issue(folder, name, addresses=(), issuer="ca", days=1):
    """Writes NAME.crt, NAME.key, and both together as NAME.pem."""
    key = ec.generate_private_key(ec.SECP256R1())
    signer = (
        key if name == issuer else serialization.load_pem_private_key((folder / f"{issuer}.key").read_bytes(), None)
    )
    now = datetime.datetime.now(datetime.UTC)
    builder = x509.CertificateBuilder(
        issuer_name=x509.Name.from_rfc4514_string(f"CN={issuer}"),
        subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - datetime.timedelta(days=2),
        not_valid_after=now + datetime.timedelta(days=days),
    ).add_extension(x509.BasicConstraints(ca=name == issuer, path_length=None), critical=True)
    if addresses:
        names = [x509.IPAddress(ipaddress.ip_address(each)) for each in addresses]
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    pem = serialization.Encoding.PEM
    certificate = builder.sign(signer, hashes.SHA256()).public_bytes(pem)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    for suffix, content in (("crt", certificate), ("key", private), ("pem", private + certificate)):
        (folder / f"{name}.{suffix}").write_bytes(content)


class Kafka:
    """The first broker to start is also the controller. The user "app" has every right, and "limited" none."""

    def __init__(self, host, folder, cluster_id="Main-cluster-0000000AA", listeners=LISTENERS, controller=CONTROLLER):
        self.host, self.folder, self.cluster_id = host, folder, cluster_id
        self.listeners, self.controller = listeners, controller
        self.processes = {}
        self.stack = contextlib.ExitStack()
        for name in ("ca", "stranger"):
            issue(folder, name, issuer=name)
        issue(folder, "server", [SERVER, HIDDEN])
        issue(folder, "outside", [SERVER])
        issue(folder, "expired", [SERVER], days=-1)
        issue(folder, "client")

    def listeners_of(self, broker):
        return {name: each for name, each in self.listeners.items() if name != "partial" or broker == 1}

    def security(self, name, listener):
        settings = {}
        if "SSL" in listener.protocol:
            settings["ssl.keystore.location"] = self.folder / f"{listener.certificate}.pem"
            settings["ssl.client.auth"] = "required" if listener.mutual else "none"
        if "SASL" in listener.protocol:
            settings |= {
                "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
                "plain.sasl.jaas.config": f"{MODULES}.plain.PlainLoginModule required "
                f'user_app="{PASSWORD}" user_limited="{PASSWORD}";',
                "scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
                "oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
                'unsecuredLoginStringClaim_sub="broker";',
            }
        return {f"listener.name.{name}.{key}": value for key, value in settings.items()}

    def settings(self, broker):
        bound, advertised, protocols, settings = [], [], ["CONTROLLER:PLAINTEXT"], {}
        for name, listener in self.listeners_of(broker).items():
            place = listener.advertised.format(id=broker, port=port(name, broker), other=port(name, 3 - broker))
            bound.append(f"{name}://:{port(name, broker)}")
            advertised.append(f"{name}://{place}")
            protocols.append(f"{name}:{listener.protocol}")
            settings |= self.security(name, listener)
        voter = next(iter(self.processes), broker)
        own = [f"CONTROLLER://{self.controller}"] if broker == voter else []
        return settings | {
            "node.id": broker,
            "process.roles": "broker,controller" if own else "broker",
            "log.dirs": self.folder / f"data-{broker}",
            "listeners": ",".join(bound + own),
            "advertised.listeners": ",".join(advertised + own),
            "listener.security.protocol.map": ",".join(protocols),
            "inter.broker.listener.name": "plain",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"{voter}@{self.controller}",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:app;User:CN=client",
            "ssl.keystore.type": "PEM",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.folder / "ca.crt",
            "offsets.topic.replication.factor": 2,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": 2,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 2,
            "share.coordinator.state.topic.replication.factor": 1,
            "share.coordinator.state.topic.min.isr": 1,
            "share.coordinator.state.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "num.network.threads": 1,
        }

    def start(self, *brokers):
        for broker in brokers:
            file = write_settings(self.folder / f"{broker}.properties", self.settings(broker))
            scram = f"SCRAM-SHA-512=[name=app,password={PASSWORD}]"
            run(script("storage"), "format", "--ignore-formatted", "-t", self.cluster_id, "-c", file, "-S", scram)
            environment = os.environ | {"LOG_DIR": str(self.folder), "KAFKA_HEAP_OPTS": "-Xmx256m"}
            with open(self.folder / f"{broker}.log", "w") as log:
                server = self.host.background(
                    script("server-start"), file, env=environment, stdout=log, stderr=subprocess.STDOUT
                )
                self.processes[broker] = self.stack.enter_context(server)
        for broker in brokers:
            wait_until(lambda broker=broker: self.has_started(broker), f"broker {broker}")

    def has_started(self, broker):
        log = (self.folder / f"{broker}.log").read_text()
        assert self.processes[broker].poll() is None, log[-4000:]
        return "Kafka Server started" in log

    def stop(self, broker):
        self.processes[broker].terminate()
        self.processes[broker].wait()

    def tool(self, name, *arguments, **options):
        return self.host.run(script(name), "--bootstrap-server", address("plain"), *arguments, **options).stdout

    def create_topic(self, name, assignment):
        self.tool("topics", "--create", "--topic", name, "--replica-assignment", assignment)

    def java(self, protocol, mechanism="SCRAM-SHA-512", user="app", password=PASSWORD):
        """A client's settings in Java's spelling."""
        module = "plain.PlainLoginModule" if mechanism == "PLAIN" else "scram.ScramLoginModule"
        return {
            "security.protocol": protocol,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.folder / "ca.crt",
            "sasl.mechanism": mechanism,
            "sasl.jaas.config": f'{MODULES}.{module} required username="{user}" password="{password}";',
        }

    def identity(self):
        """The client's certificate, in librdkafka's spelling."""
        return {"ssl.certificate.location": self.folder / "client.crt", "ssl.key.location": self.folder / "client.key"}


def unsigned_token(user):
    parts = ('{"alg":"none"}', f'{{"sub":"{user}","exp":4102444800}}', "")
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)
