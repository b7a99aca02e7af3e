"""What ./dev package makes, used outside the checkout: from this build, and from a build of a fresh clone."""

import hashlib
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from harness import Cluster, assert_reaches_every_broker, helm, herald, kubectl, lab, outside, run
from harness.commands import ROOT

pytestmark = pytest.mark.soak

VERSION = yaml.safe_load((ROOT / "charts/herald/Chart.yaml").read_text())["appVersion"]
IMAGE = f"herald:{VERSION}"


@dataclass
class Release:
    origin: str
    folder: Path

    def file(self, pattern):
        (found,) = self.folder.glob(pattern)
        return found

    def unpack_cli(self, into):
        with tarfile.open(self.file(f"herald-{VERSION}-linux-*.tar.gz")) as archive:
            archive.extractall(into)
            return into / archive.getnames()[0]


@pytest.fixture(scope="module", params=["checkout", "clone"])
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    if request.param == "checkout":
        run(ROOT / "hack/package", folder)
    else:
        clone = tmp_path_factory.mktemp("clone")
        run("git", "clone", ROOT.as_uri(), clone)
        run("env", "-u", "HERALD", "-u", "HERALD_BUILD_DIR", clone / "dev", "package", folder, timeout=3600)
        shutil.rmtree(clone)
    return Release(request.param, folder)


@pytest.fixture
def installed(release):
    run(lab.LAB, "load", release.file("herald-image-*.tar"))
    try:
        chart = release.file(f"herald-{VERSION}.tgz")
        helm("upgrade", "herald", chart, "--namespace=herald-system", "--reset-values", "--wait", "--timeout=170s")
        yield
    finally:
        lab.deploy()


def test_every_file_has_its_checksum(release):
    listed = {name: digest for digest, name in map(str.split, release.file("SHA256SUMS").read_text().splitlines())}
    files = [file for file in release.folder.iterdir() if file.name != "SHA256SUMS"]
    assert len(files) == 4
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def test_the_cli_runs_where_there_is_only_a_shell(release, tmp_path):
    home = release.unpack_cli(tmp_path / "my tools").relative_to(tmp_path)
    (tmp_path / "bin").mkdir()
    shutil.copy(shutil.which("busybox"), tmp_path / "bin/sh")
    for applet in ("readlink", "dirname"):
        (tmp_path / "bin" / applet).symlink_to("sh")
    (tmp_path / "bin/kubectl-herald").symlink_to(f"/{home}/bin/kubectl-herald")
    manifest = (ROOT / "deploy/examples/localhost.yaml").read_text()
    assert run("chroot", tmp_path, f"/{home}/bin/herald", "--version").strip() == VERSION
    assert "://localhost:" in run("chroot", tmp_path, "/bin/kubectl-herald", "render", "-f", "-", input=manifest)


def test_the_api_server_accepts_the_plain_manifests(release):
    manifests = release.file(f"herald-{VERSION}.yaml")
    assert IMAGE in manifests.read_text()
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "--filename", manifests)


def test_the_chart_and_the_image_run_the_main_job(release, installed, namespace, tmp_path):
    assert herald.SYSTEM.get("deployment", "herald")["spec"]["template"]["spec"]["containers"][0]["image"] == IMAGE
    listener = {"name": "nodes", "type": "nodePort", "port": 9093, "insecure": True}
    cluster = Cluster(namespace, release.origin)
    cluster.apply({"controllers": {"replicas": 3, "combined": True}, "listeners": [listener]}).wait()
    assert {pod["spec"]["containers"][1]["image"] for pod in cluster.pods().values()} == {IMAGE}
    assert_reaches_every_broker(cluster.client("nodes"), cluster.advertised("nodes"))

    before = cluster.pod_uids()
    cluster.scale(4).wait()
    assert len(cluster.advertised("nodes")) == 4
    assert_reaches_every_broker(cluster.client("nodes"), cluster.advertised("nodes"))
    assert not cluster.replaced_since(before)

    home = release.unpack_cli(tmp_path)
    report = outside.run(home / "bin/kubectl-herald", "doctor", "--cluster", cluster.name, "-n", namespace.name)
    assert cluster.advertised("nodes")[3] in report
    cluster.delete()
