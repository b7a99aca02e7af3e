import json
import os

from programs import HERALD, ROOT, run

COMPOSE = """services:
  kafka:
    image: confluentinc/cp-kafka:7.5.0
    ports: ["9092:9092"]
    env_file: [pipe]
    environment:
      KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://${KAFKA_TEST_HOST}:9092
"""


def lint(*arguments, **options):
    return run(HERALD, "lint", *arguments, check=False, **options)


def test_exit_status_tells_errors_from_warnings(tmp_path):
    compose = tmp_path / "compose.yaml"
    compose.write_text(COMPOSE)
    (tmp_path / ".env").write_text("KAFKA_TEST_HOST=0.0.0.0\n")
    os.mkfifo(tmp_path / "pipe")

    broken = lint(compose, "-o", "json")
    assert broken.returncode == 1
    findings = [(one["line"], one["rule"]) for one in json.loads(broken.stdout)["findings"]]
    assert findings == [(5, "missing-file"), (8, "advertised-wildcard")]

    mended = lint(compose, "-o", "github", env={**os.environ, "KAFKA_TEST_HOST": "kafka.example.com"})
    assert mended.returncode == 0
    assert mended.stdout.startswith(f"::warning file={compose},line=5,title=missing-file::")


def test_what_cannot_be_read_is_named(tmp_path):
    for arguments, cause in [
        ([tmp_path / "absent"], "No such file"),
        (["-"], "-:2: key 'a' is already set"),
        (["-", "--kafka-version", "new"], "'new' is not a version"),
    ]:
        result = lint(*arguments, input="a: 1\na: 2\n")
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr


def test_the_examples_are_clean():
    examples = sorted((ROOT / "deploy/examples").glob("*.yaml"))
    assert examples
    assert lint(*examples).stdout == "0 errors, 0 warnings\n"
