import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from programs import CHART, ROOT, kafka_cluster, run, wait_until

OPERATOR = "system:serviceaccount:herald-system:herald"


def templated(kind, *settings):
    text = run("helm", "template", "herald", CHART, *(f"--set={each}" for each in settings)).stdout
    return next(each for each in yaml.safe_load_all(text) if each and each["kind"] == kind)


def test_generated_files_are_current():
    run(sys.executable, ROOT / "hack/generate.py", "--check")


def test_values_reach_the_operator():
    settings = ["image.repository=r/h", "image.tag=t", "clusterDomain=k.local", "namespaces={a,b}", "logFormat=text"]
    pod = templated("Deployment", *settings, "imagePullSecrets[0].name=pull")["spec"]["template"]["spec"]
    assert pod["imagePullSecrets"] == [{"name": "pull"}]
    assert pod["containers"][0]["image"] == "r/h:t"
    assert " ".join(pod["containers"][0]["args"]) == (
        "operator --sidecar-image=r/h:t --kafka-image=apache/kafka:4.3.1 --port=8080 --log-format=text "
        "--cluster-domain=k.local --watch-namespace=a --watch-namespace=b"
    )


@pytest.mark.parametrize("setting", ["replica=1", "logFormat=xml", "namespaces=a", "image.repository="])
def test_bad_value_is_refused(setting):
    result = run("helm", "template", "herald", CHART, "--set", setting, check=False)
    assert result.returncode != 0
    assert setting.split("=")[0].split(".")[-1] in result.stderr


def test_alerts(tmp_path):
    rule = templated("PrometheusRule", "prometheusRule.enabled=true", "prometheusRule.labels.release=p")
    assert rule["metadata"]["labels"]["release"] == "p"
    (tmp_path / "alerts.yaml").write_text(yaml.safe_dump(rule["spec"]))
    run("promtool", "test", "rules", shutil.copy(Path(__file__).with_name("alert_cases.yaml"), tmp_path))


def test_pod_monitor_selects_the_operators_port():
    monitor = templated("PodMonitor", "podMonitor.enabled=true")["spec"]
    pod = templated("Deployment")["spec"]["template"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert monitor["podMetricsEndpoints"][0]["port"] == pod["spec"]["containers"][0]["ports"][0]["name"]


def test_pods_are_restricted(kubernetes):
    kubernetes.kubectl("create", "namespace", "restricted")
    kubernetes.kubectl("label", "namespace", "restricted", "pod-security.kubernetes.io/enforce=restricted")
    for spec in templated("Deployment")["spec"]["template"]["spec"], templated("Pod")["spec"]:
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec}
        kubernetes.kubectl("create", "-n", "restricted", "--dry-run=server", "-f", "-", input=json.dumps(pod))


def test_plain_manifests_apply(kubernetes):
    manifests = ROOT / "deploy/manifests/herald.yaml"
    kubernetes.kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", manifests)


def test_rights_follow_the_watched_namespaces(kubernetes):
    def may(request, namespace):
        answer = kubernetes.kubectl("auth", "can-i", *request.split(), "-n", namespace, "--as", OPERATOR, check=False)
        return answer.stdout.strip() == "yes"

    assert may("get secrets", "kube-system")
    kubernetes.helm("upgrade", "herald", CHART, "--set", "namespaces={default}")
    wait_until(lambda: not may("get secrets", "kube-system"), "the rights to narrow")
    for request in "get secrets", "watch nodes", "create pods --subresource=eviction":
        assert may(request, "default"), request
    for request in "delete persistentvolumeclaims", "create pods --subresource=exec", "update leases/herald":
        assert not may(request, "default"), request
    assert may("update leases/herald", "herald-system")
    assert not may("update leases/other", "herald-system")
    kubernetes.helm("upgrade", "herald", CHART, "--reset-values")


def test_crd_is_upgraded_and_outlives_the_release(kubernetes, tmp_path):
    def short_names():
        return kubernetes.kubectl("get", "crd/kafkaclusters.kafka.herald.dev", "-o=jsonpath={.spec.names}").stdout

    kubernetes.request("POST", "", kafka_cluster("kept"))
    newer = shutil.copytree(CHART, tmp_path / "herald")
    crd = newer / "templates/crd.yaml"
    crd.write_text(crd.read_text().replace("shortNames: [kc]", "shortNames: [newer]"))
    kubernetes.helm("upgrade", "herald", newer)
    assert "newer" in short_names()

    kubernetes.helm("uninstall", "herald")
    assert "deletionTimestamp" not in kubernetes.request("GET", "/kept")["metadata"]
    assert "newer" in short_names()

    kubernetes.helm("install", "herald", CHART)
    assert "newer" not in short_names()
    assert kubernetes.request("DELETE", "/kept")["status"] == "Success"
    kubernetes.wait_for_policy()
