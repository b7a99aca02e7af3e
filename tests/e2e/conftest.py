import secrets

import pytest
from harness import Cluster, Namespace, diagnostics, kube, lab

NAMESPACE = pytest.StashKey()


def pytest_sessionstart():
    try:
        kube.require_lab()
    except RuntimeError as error:
        raise pytest.UsageError(error) from error


@pytest.fixture(scope="module")
def namespace(request):
    """The module's own namespace, which enforces the restricted Pod Security level."""
    lab.recycle_volumes()
    name = request.path.stem.removeprefix("test_").replace("_", "-")
    created = request.node.stash[NAMESPACE] = Namespace(f"{name}-{secrets.token_hex(2)}").create()
    yield created
    if not request.config.getoption("--keep"):
        created.delete()


@pytest.fixture(scope="module")
def cluster(namespace):
    """The module's KafkaCluster "events", not yet applied."""
    return Cluster(namespace)


@pytest.fixture(scope="module")
def balancers(namespace):
    """Gives each LoadBalancer Service in the module's namespace an address."""
    with lab.balancer_controller(namespace):
        yield


def pytest_addoption(parser):
    parser.addoption("--keep", action="store_true", help="leave each module's namespace in the lab")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    namespace = item.getparent(pytest.Module).stash.get(NAMESPACE, None)
    if report.failed and namespace:
        report.sections.extend(diagnostics.sections(namespace))
    return report
