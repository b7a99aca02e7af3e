"""What a newcomer does with Kafka's own tools."""

import contextlib

from .commands import background, eventually, run

# Ending kubectl would leave a program in a pod running, so the shell beside it stops it when its input closes.
UNTIL_INPUT_CLOSES = ("bash", "-c", '"$@" & read -r _; kill $!; wait', "bash")
MESSAGES = [f"key{n}:value{n}" for n in range(9)]


class Newcomer:
    """Runs the tools in `folder` against `bootstrap`, each behind the command `prefix`."""

    def __init__(self, prefix, bootstrap, folder=""):
        self.prefix, self.bootstrap, self.folder = prefix, bootstrap, folder

    def _command(self, name, arguments):
        return [f"{self.folder}kafka-{name}.sh", "--bootstrap-server", self.bootstrap, *arguments.split()]

    def tool(self, name, arguments, **options):
        return run(*self.prefix, *self._command(name, arguments), **options)

    @contextlib.contextmanager
    def consumer(self, arguments):
        with background(*self.prefix, *UNTIL_INPUT_CLOSES, *self._command("console-consumer", arguments)) as process:
            try:
                yield
            finally:
                process.stdin.close()
                process.wait(90)

    def shows(self, name, arguments, text, present=True):
        """A change takes a moment to reach the broker that answers."""

        def shown():
            output = self.tool(name, arguments)
            assert (text in output) == present, f"kafka-{name}.sh {arguments} printed:\n{output}"
            return True

        eventually(shown, timeout=60)

    def makes_a_topic(self):
        self.tool("topics", "--create --topic first --partitions 2 --replication-factor 3")
        self.shows("topics", "--list", "first\n")
        self.tool("topics", "--alter --topic first --partitions 3")
        self.shows("topics", "--describe --topic first", "PartitionCount: 3\tReplicationFactor: 3")

    def configures_it(self):
        topic = "--entity-type topics --entity-name first"
        self.tool("configs", f"{topic} --alter --add-config retention.ms=3600000")
        self.shows("configs", f"{topic} --describe", "retention.ms=3600000")
        self.tool("configs", f"{topic} --alter --delete-config retention.ms")
        self.shows("configs", f"{topic} --describe", "retention.ms=3600000", present=False)

    def reads_keyed_messages_in_two_groups(self):
        keyed = "--topic first --reader-property parse.key=true --reader-property key.separator=:"
        self.tool("console-producer", keyed, input="\n".join(MESSAGES) + "\n")
        reading = f"--topic first --from-beginning --max-messages {len(MESSAGES)}"
        reading += " --formatter-property print.key=true --formatter-property key.separator=:"
        for group in ("billing", "audit"):
            read = self.tool("console-consumer", f"{reading} --group {group}").splitlines()
            assert sorted(read) == MESSAGES, f"group {group} read {read}"

    def finds_the_fourth_consumer_idle(self):
        def shared_out():
            members = self.tool("consumer-groups", "--describe --group four --members")
            counts = sorted(line.split()[-1] for line in members.splitlines() if line.startswith("four "))
            assert counts == ["0", "1", "1", "1"], members
            return True

        with contextlib.ExitStack() as stack:
            for _ in range(4):
                stack.enter_context(self.consumer("--topic first --group four"))
            eventually(shared_out, interval=2)

    def cleans_up(self):
        described = self.tool("consumer-groups", "--describe --group billing")
        offsets = [line.split()[3] for line in described.splitlines() if line.startswith("billing ")]
        assert sum(int(offset) for offset in offsets if offset != "-") == len(MESSAGES), described
        self.tool("consumer-groups", "--delete --group billing")
        groups = self.tool("consumer-groups", "--list").split()
        assert "audit" in groups and "billing" not in groups, groups
        self.tool("topics", "--delete --topic first")
        self.shows("topics", "--list", "first\n", present=False)

    def spends_the_first_hour(self):
        self.makes_a_topic()
        self.configures_it()
        self.reads_keyed_messages_in_two_groups()
        self.finds_the_fourth_consumer_idle()
        self.cleans_up()
