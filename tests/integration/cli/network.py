"""Two hosts, as network namespaces, so that a client can really be remote and no traffic leaves the test."""

import contextlib
import ctypes
import itertools
import os
import socket
import subprocess
import threading

from programs import PATIENCE_SECONDS, run

SERVER = "192.0.2.1"
CLIENT = "192.0.2.2"
HIDDEN = "10.99.0.1"  # the server's too, but the client has no route to it
SILENT = "10.98.0.1"  # what the client sends there is dropped


class Host:
    def __init__(self, name):
        self.name = f"hd-{name}-{os.getpid()}"
        self.prefix = ["ip", "netns", "exec", self.name]

    def ip(self, command):
        run("ip", "-netns", self.name, *command.split())

    def run(self, *command, **options):
        return run(*self.prefix, *command, **options)

    @contextlib.contextmanager
    def background(self, *command, **options):
        with subprocess.Popen([str(word) for word in (*self.prefix, *command)], text=True, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def socket(self):
        """A socket stays in the namespace that its thread was in when it was made."""
        setns = ctypes.CDLL(None).setns
        with open("/proc/thread-self/ns/net") as home, open(f"/run/netns/{self.name}") as there:
            assert setns(there.fileno(), 0) == 0
            try:
                return socket.socket()
            finally:
                assert setns(home.fileno(), 0) == 0

    def connect(self, host, port):
        connection = self.socket()
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect((host, port))
        return connection

    def listens(self, host, port):
        with self.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    @contextlib.contextmanager
    def serve(self, host, port, handle):
        """Runs handle(connection) on a thread for each connection. Yields the address."""

        def converse(connection):
            with connection, contextlib.suppress(OSError):
                handle(connection)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=converse, args=[listener.accept()[0]], daemon=True).start()

        with self.socket() as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
            listener.listen(128)
            threading.Thread(target=accept, daemon=True).start()
            try:
                yield f"{host}:{listener.getsockname()[1]}"
            finally:
                listener.shutdown(socket.SHUT_RDWR)


def balance(connect, *targets):
    """A handler for Host.serve that passes each connection to the next (host, port) in turn."""
    turns = itertools.cycle(targets)

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def handle(client):
        with connect(*next(turns)) as backend:
            threading.Thread(target=copy, args=[client, backend], daemon=True).start()
            copy(backend, client)

    return handle


@contextlib.contextmanager
def two_hosts():
    server, client = Host("server"), Host("client")
    with contextlib.ExitStack() as stack:
        for host in (server, client):
            run("ip", "netns", "add", host.name)
            stack.callback(run, "ip", "netns", "delete", host.name)
        server.ip(f"link add wire type veth peer name wire netns {client.name}")
        for host, address in ((server, SERVER), (client, CLIENT)):
            host.ip(f"address add {address}/24 dev wire")
            host.ip("link set wire up")
            host.ip("link set lo up")
        server.ip(f"address add {HIDDEN}/32 dev lo")
        client.ip(f"route add {SILENT} via 192.0.2.3")
        client.ip("neighbour add 192.0.2.3 lladdr 02:00:00:00:00:03 dev wire")
        yield server, client
