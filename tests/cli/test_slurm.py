"""scripts/slurm, on a real Slurm of one node that listens on loopback alone."""

import contextlib
import os
import pathlib
import shutil
import socket
import subprocess
import tempfile
import time

from support import BUILD, SOURCE, Case, main, untimed

SCRIPT = SOURCE / "scripts/slurm"
ODD = "it's 100%a \"odd\" $(touch x) *;"
METHODS = [{"type": "exhaustive"}, {"type": "ivf", "nlist": [4, 8], "nprobe": [1, 2]}]
TOOLS = "mungekey munged slurmctld slurmd sbatch scancel sinfo squeue setpriv".split()
LOOPBACK = "0100007F"  # 127.0.0.1 in /proc/net/tcp
CONFIG = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={home}/munge.sock
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:2
PartitionName=test Nodes=ALL Default=YES MaxTime=2
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                   for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def listening_addresses(ports):
    """The address of each socket that listens on one of these ports, as the kernel prints it."""
    tables = pathlib.Path("/proc/net").glob("tcp*")
    sockets = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    listening = [local.split(":") for _, local, _, state, *_ in sockets if state == "0A"]
    return [address for address, port in listening if int(port, 16) in ports]


class Submitting(Case):
    def submit(self, *words, **options):
        return self.execute(SCRIPT, "--program", self.program, *words, **options)


class Cluster(Submitting):
    def setUp(self):
        super().setUp()
        self.environment = {name: value for name, value in self.environment.items()
                            if not name.startswith(("SLURM", "SBATCH"))}
        path = self.environment["PATH"] = os.environ["PATH"] + ":/usr/sbin"
        missing = [tool for tool in TOOLS if not shutil.which(tool, path=path)]
        if missing:
            self.skipTest(f"{missing[0]} is not installed")
        if os.geteuid() != 0:
            self.skipTest("slurmd needs root")
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        self.home = pathlib.Path(scratch.name)
        self.rename_host_to_localhost()
        self.start_cluster()

    def rename_host_to_localhost(self):
        """Slurm listens on the address of the host's name, so its programs are told a safe name."""
        # A copy, since LD_PRELOAD cannot hold a path with a space in it.
        self.environment["LD_PRELOAD"] = shutil.copy(BUILD / "tests/libmock-hostname.so", self.home)
        self.assertEqual(self.ask("hostname"), "localhost")
        self.assertEqual(socket.gethostbyname("localhost"), "127.0.0.1")

    def start_cluster(self):
        home, ports = self.home, free_ports(2)
        home.chmod(0o755)  # as munged demands of its socket's folder
        (home / "slurm.conf").write_text(CONFIG.format(ports=ports, home=home))
        (home / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        self.environment["SLURM_CONF"] = str(home / "slurm.conf")
        self.execute("mungekey", "--create", f"--keyfile={home}/key")
        self.start("munged", "--foreground", f"--key-file={home}/key", f"--seed-file={home}/seed",
                   f"--socket={home}/munge.sock", f"--pid-file={home}/munged.pid")
        self.wait_for((home / "munge.sock").exists)
        self.start("slurmctld", "-D")
        self.start("slurmd", "-D")
        self.addCleanup(self.cancel_jobs)
        self.wait_for(lambda: self.ask("sinfo", "--noheader", "--format=%t") == "idle")
        self.assertEqual(listening_addresses(ports), [LOOPBACK] * 2)

    def start(self, *command):
        """The daemon ends with the test, even if that is killed."""
        with open(self.home / f"{command[0]}.log", "w") as log:
            daemon = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command], cwd=self.home,
                                      env=self.environment, stdin=subprocess.DEVNULL,
                                      stdout=log, stderr=log)
        self.addCleanup(self.stop, daemon)

    def stop(self, daemon):
        daemon.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            daemon.wait(timeout=10)
        daemon.kill()
        daemon.wait()

    def ask(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True,
                              timeout=30).stdout.strip()

    def wait_for(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                self.fail("".join(log.read_text()[-2000:] for log in self.home.glob("*.log")))
            time.sleep(0.2)

    def wait_for_jobs(self, seconds):
        self.wait_for(lambda: not self.ask("squeue", "--noheader"), seconds)

    def cancel_jobs(self):
        self.ask("scancel", "--partition=test")
        self.wait_for_jobs(40)

    def test_the_merged_rows_are_those_of_a_single_run(self):
        config = self.config(METHODS, name=f"{ODD}/grid.json")
        out, flags = f"{ODD}/out", ["--set", f"title={ODD}"]
        self.anngrid("run", config, "--out", "whole", "--threads", 1, *flags)
        self.submit(config, "--shards", 4, "--out", out, "--threads", 1, "--gpus", 1, "--", *flags)
        self.wait_for_jobs(180)
        self.assertEqual(untimed(self.rows(out)), untimed(self.rows("whole")))
        self.assertIn("IVF-nl8-np2", self.read(f"{out}/logs/merge.log"))
        self.assertNotIn("failed", self.read(f"{out}/logs/merge.log"))
        self.assertEqual(list(self.folder.rglob("x")), [])

        # One shard has lost its rows, and another can no longer run.
        self.write(f"{out}/shard-0/results.jsonl", "")
        self.write(f"{out}/shard-1/config.json", self.read(f"{out}/shard-1/config.json")
                   .replace('"threads":\t1', '"threads":\t2'))
        for merged in "results.jsonl", "config.json":
            (self.folder / out / merged).unlink()
        done = self.execute("timeout", 180, SCRIPT, "--program", self.program, config, "--shards=4",
                            "--out", out, "--threads=1", "--resume", "--wait", "--", *flags,
                            status=1)
        self.assertEqual([line[:14] for line in done.stdout.splitlines() if "failed" in line],
                         ["Shard 1 failed"])
        self.assertEqual(untimed(self.rows(out)), untimed(self.rows("whole")))


class Options(Submitting):
    """Against an sbatch that only notes its arguments."""

    def setUp(self):
        super().setUp()
        self.environment["PATH"] += ":" + os.environ["PATH"]
        self.write("bin/sbatch", '#!/bin/sh\nprintf "%s\\n" "$@" "" >>calls\necho "7;cluster"\n')
        (self.folder / "bin/sbatch").chmod(0o755)
        self.words = [self.config(METHODS), "--shards", 3, "--out", "out"]

    def test_what_each_job_asks_for(self):
        self.submit(*self.words, "--gpus", "a100:2", "--at-once", 2, "--sbatch", "--comment=a *",
                    "--shard-sbatch=--time=5")
        array, merge, _ = (set(call.split("\n")) for call in self.read("calls").split("\n\n"))
        own = {"--array=0-2%2", "--exclusive", "--gres=gpu:a100:2", "--time=5"}
        self.assertLessEqual(own | {"--comment=a *"}, array)
        self.assertLessEqual({"--dependency=afterany:7", "--comment=a *"}, merge)
        self.assertEqual(own & merge, set())

    def test_mistakes_submit_nothing(self):
        self.write("full/precious", "")
        for words, phrase in [
            (["--shards", 0], "whole number"), (["--gpus", "many"], "whole number"),
            (["--thread", 2], "unknown option"), (["--threads"], "needs a value"),
            (["--", "--set", "nprob=1"], '"nprobe"'), (["--", "--force"], "cannot follow"),
            (["--out", "full"], "--resume"), (["--out", "a\\b"], "backslash"),
            (["--program", "./absent"], "found no ./absent"),
        ]:
            self.assertIn(phrase, self.submit(*self.words, *words, status=2).stderr)
        self.assertFalse((self.folder / "calls").exists() or (self.folder / "out").exists())


main()
