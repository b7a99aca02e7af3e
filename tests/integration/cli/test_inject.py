"""herald inject, on manifests as people write them."""

import json

import pytest
import yaml
from programs import HERALD, ROOT, kafka_cluster, run

STATIC = ROOT / "tests/lab/static-kafka.yaml"
START = "/opt/kafka/bin/kafka-server-start.sh"
WRAP = ["bash", "/herald/start"]


def stateful_set(name="kafka", pod=None, **container):
    pod = {"containers": [{"name": "broker", "image": "apache/kafka:4.3.1"} | container]} | (pod or {})
    template = {"metadata": {"labels": {"app": name}}, "spec": pod}
    spec = {"serviceName": name, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": name}, "spec": spec}


def attempt(objects, *flags):
    text = objects if isinstance(objects, str) else yaml.dump_all(objects)
    return run(HERALD, "inject", "-f", "-", *flags, input=text, check=False)


def inject(objects, *flags):
    result = attempt(objects, "--image=herald:1", *flags)
    assert result.returncode == 0, result.stderr
    return list(yaml.safe_load_all(result.stdout))


def pod_of(objects):
    return next(each for each in objects if each["kind"] == "StatefulSet")["spec"]["template"]["spec"]


def script(text):
    return {"command": ["sh", "-ec"], "args": [text]}


@pytest.mark.parametrize(
    "given, wrapped",
    [
        ({}, {"args": [*WRAP, "/etc/kafka/docker/run"]}),
        ({"image": "mirror:5000/apache/kafka@sha256:00"}, {"args": [*WRAP, "/etc/kafka/docker/run"]}),
        ({"command": [START], "args": ["/a.properties"]}, {"command": [*WRAP, START]}),
        ({"image": "other", "args": ["/etc/other/docker/run"]}, {"args": [*WRAP, "/etc/other/docker/run"]}),
        (
            script("export KAFKA_NODE_ID=${HOSTNAME##*-}; exec /etc/kafka/docker/run"),
            script("export KAFKA_NODE_ID=${HOSTNAME##*-}; exec bash /herald/start /etc/kafka/docker/run"),
        ),
        (
            script(f'# {START}\nls {START} && A=b exec \\\n  "$(HOME){START}" /a --override b=c\n'),
            script(f'# {START}\nls {START} && A=b exec \\\n  bash /herald/start "$(HOME){START}" /a --override b=c\n'),
        ),
    ],
)
def test_the_command_is_wrapped_once_and_can_be_unwrapped(given, wrapped):
    original = [stateful_set(**given)]
    injected = inject(original)
    container = pod_of(injected)["containers"][0]
    assert container == container | given | wrapped
    assert inject(injected) == injected
    assert inject(injected, "--remove") == original


def test_the_api_server_takes_the_result_at_the_restricted_level(kubernetes):
    result = run(HERALD, "inject", "-f", STATIC, "--image=herald:1")
    assert "starts Kubernetes' own roll" in result.stderr and "KafkaCluster static" in result.stderr
    kubernetes.kubectl("create", "namespace", "inject")
    kubernetes.kubectl("label", "namespace", "inject", "pod-security.kubernetes.io/warn=restricted")
    kubernetes.kubectl("apply", "-n", "inject", "--warnings-as-errors", "-f", "-", input=result.stdout)

    live = kubernetes.kubectl("get", "-n", "inject", "statefulsets", "-o", "yaml").stdout
    assert not {"serviceAccount", "serviceAccountName", "initContainers"} & set(pod_of(inject(live, "--remove")))
    again = attempt(result.stdout)
    assert again.stdout == result.stdout and "roll" not in again.stderr


@pytest.mark.parametrize("account, bound", [(None, "kafka-herald"), ("default", "kafka-herald"), ("own", "own")])
def test_only_the_brokers_account_may_read_the_plans(account, bound):
    cluster = kafka_cluster(spec={"existing": {"statefulSet": "kafka"}})
    objects = inject([cluster, stateful_set(pod=account and {"serviceAccountName": account})])
    binding = next(each for each in objects if each["kind"] == "RoleBinding")
    assert binding["subjects"] == [{"kind": "ServiceAccount", "name": bound}]
    assert binding["roleRef"]["name"] == "events-kafka"
    assert pod_of(objects)["serviceAccountName"] == bound
    assert ("ServiceAccount" in [each["kind"] for each in objects]) == (account != "own")


def test_a_script_of_the_users_is_left_alone():
    objects = inject([stateful_set("zookeeper"), stateful_set(command=["/start.sh"])], "kafka", "--keep-command")
    assert objects[0] == stateful_set("zookeeper")
    assert pod_of(objects[1:])["containers"][0]["command"] == ["/start.sh"]


@pytest.mark.parametrize(
    "objects, message",
    [
        ([kafka_cluster()], "no StatefulSet"),
        ([stateful_set("a"), stateful_set("b")], "these StatefulSets: a, b"),
        ([stateful_set(command=["/start.sh"])], "--keep-command"),
        ([stateful_set(image="example/kafka")], "write the image's command into `args`"),
        ([stateful_set(pod={"containers": [{"name": "a"}, {"name": "b"}]})], "--container"),
        ([stateful_set(pod={"volumes": [{"name": "herald"}]})], "volume named herald"),
        ([stateful_set(command=[1])], "wrong type"),
        ("just text", "not a Kubernetes object"),
    ],
)
def test_refusals_name_the_cause(objects, message):
    result = attempt(objects, "--image=herald:1")
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_the_image_must_be_given():
    assert "--image" in attempt(json.dumps(stateful_set())).stderr
