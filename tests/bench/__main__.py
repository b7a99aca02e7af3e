"""Measures Herald, and prints each figure beside its baseline. docs/performance.md gives the method."""

import argparse
import importlib
import os
import subprocess
import sys
from pathlib import Path

from figures import HEADING, Bench

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("e2e", "integration/cli")]

# By module. The rows of one share their servers.
GROUPS = {
    "offline": ["render", "lint", "image"],
    "reaction": ["reaction", "sidecar-start", "sidecar-memory", "crowd"],
    "fleet": ["fleet"],
    "safety": ["safety"],
    "tools": ["doctor", "forward-ssh"],
    "in_lab": ["cold-start", "address-change", "scale-up", "rest", "memory", "forward", "pod-reaction"],
}
ROWS = [row for rows in GROUPS.values() for row in rows]
SETS = {"lab": GROUPS["in_lab"], "local": [row for row in ROWS if row not in GROUPS["in_lab"]]}
# With nothing but loopback, every port is free and no made-up address leads anywhere.
# glibc resolves no IPv4 name on a host whose only such address is 127.0.0.1.
LOOPBACK = 'ip link set lo up; ip address add 127.0.0.2/8 dev lo; exec "$@"'
PRIVATE_NETWORK = ["unshare", "--net", "sh", "-ec", LOOPBACK, "sh"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join([*SETS, *ROWS])}; by default all")
    parser.add_argument("--runs", type=int, help="how often to measure each; 5 by default")
    parser.add_argument("--quick", action="store_true", help="3 runs, and one minute at rest in place of ten")
    parser.add_argument("--size", type=float, default=1, help="multiplies the numbers of clusters, partitions, ...")
    parser.add_argument("--group", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - {*SETS, *ROWS}:
        parser.error(f"no row is called {', '.join(unknown)}; see --help")
    if arguments.size <= 0 or (arguments.runs is not None and arguments.runs < 1):
        parser.error("--runs and --size must be above 0")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    rows = {row for name in arguments.rows or ROWS for row in SETS.get(name, [name])}
    if arguments.group:
        runs = arguments.runs or (3 if arguments.quick else 5)
        bench = Bench(rows, runs, rest_seconds=60 if arguments.quick else 600, size=arguments.size)
        # As in a pod. cpprestsdk would parse this bundle for each connection.
        os.environ.pop("SSL_CERT_FILE", None)
        with bench.guard(arguments.group):
            importlib.import_module(arguments.group).measure(bench)
        return int(bench.failed)

    print(HEADING, flush=True)
    failed = False
    for group, members in GROUPS.items():
        if rows.intersection(members):
            prefix = [] if group == "in_lab" else PRIVATE_NETWORK
            failed |= subprocess.run([*prefix, sys.executable, *sys.argv, "--group", group]).returncode != 0
    return int(failed)


sys.exit(main())
