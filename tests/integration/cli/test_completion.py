"""What bash offers, given the script of herald completion."""

import pytest
from programs import HERALD, run

COMPLETE = """
source <("$0" completion bash)
COMP_WORDS=(herald "$@") COMP_CWORD=$#
$(complete -p kubectl-herald | grep -o ' _[a-z]*')
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("doc", "doctor"),
        ("doctor --con", "--config --context"),
        ("render -f cluster.yaml -o ", "properties env json"),
        ("render --output j", "json"),
        ("completion ", "bash zsh"),
        ("render -f ", ""),
    ],
)
def test_completes(typed, offered):
    assert run("bash", "-c", COMPLETE, HERALD, *typed.split(" ")).stdout.split() == offered.split()
