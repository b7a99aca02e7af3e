"""A real sshd, for the tests and the benchmarks of forward."""

import shutil
import subprocess
from pathlib import Path


def prepare_bastion(folder, address):
    """Returns the command that runs sshd at the address.

    The folder gets an `ssh` that knows it as "bastion", and that notes its process ids and arguments in `calls`.
    """
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known").write_text(f"{address} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"Host bastion\nHostName {address}\nIdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
        f"UserKnownHostsFile {folder}/known\nBatchMode yes\n"
    )
    (folder / "ssh").write_text(
        f'#!/bin/sh\necho $$ "$@" >>{folder}/calls\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n'
    )
    (folder / "ssh").chmod(0o755)
    (folder / "sshd_config").write_text(
        f"ListenAddress {address}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "StrictModes no\nPasswordAuthentication no\nPidFile none\n"
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    return "/usr/sbin/sshd", "-D", "-f", folder / "sshd_config"
