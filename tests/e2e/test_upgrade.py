"""An upgrade between two minor versions of Kafka, on brokers that are also the controllers."""

import pytest
from harness import eventually, lab, under_load, watching

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def client(cluster):
    listener = {"name": "nodes", "type": "nodePort", "port": 9093, "insecure": True}
    spec = {"image": lab.kafka_image("4.2.1"), "controllers": {"replicas": 3, "combined": True}}
    client = cluster.apply(spec | {"listeners": [listener]}).wait().client("nodes")
    client.create_topic("orders")
    return client


def metadata_version(client):
    features = client.tool("features", "describe")
    row = next(line.split() for line in features.splitlines() if "metadata.version" in line)
    return row[row.index("FinalizedVersionLevel:") + 1]


def test_a_new_image_is_a_safe_roll_that_leaves_the_metadata_version(cluster, client):
    version, (leader, _) = metadata_version(client), client.quorum()
    assert version.startswith("4.2-")
    with under_load(cluster, client) as seen:
        cluster.patch({"image": "apache/kafka:4.3.1"}).wait()
    assert sorted(seen.restarted) == [cluster.broker(n) for n in range(3)]
    assert seen.restarted[-1] == cluster.broker(leader)
    assert seen.most_brokers_down == 1
    for pod in cluster.pods():
        assert "Kafka version: 4.3.1" in cluster.namespace.logs(pod)
    assert metadata_version(client) == cluster.status()["metadataVersion"] == version


def test_the_metadata_version_moves_when_the_spec_says_so(cluster, client):
    cluster.patch({"image": "apache/kafka:4.3.1"}).wait()
    with under_load(cluster, client) as seen:
        cluster.patch({"metadataVersion": "4.3"}).wait()
    assert metadata_version(client).startswith("4.3-")
    assert not seen.restarted


def test_volumes_grow_with_no_restart(cluster, client, namespace):
    def sizes():
        return [claim["spec"]["resources"]["requests"]["storage"] for claim in namespace.get("pvc")]

    with watching(cluster) as seen:
        cluster.patch({"brokers": {"storage": {"size": "20Gi"}}}).wait()
        eventually(lambda: sizes() == 3 * ["20Gi"])
    assert not seen.restarted
