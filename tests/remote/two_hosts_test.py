"""Two hosts, made of network and UTS namespaces with a veth pair between them and no other way out."""

import json
import os
import re
import shlex
from pathlib import Path

import sshd
from driving import MODEL, SPIKEHELM, Case, Process, Run, call, main, outcome, wait_until

ADDRESSES = {"login": "10.77.0.1", "node7": "10.77.0.2"}
SET_UP = """
echo "$0" >/proc/sys/kernel/hostname && mount --bind "$1" /etc/hosts && ip link set lo up &&
echo ready && exec sleep 600
"""
os.environ["PATH"] += ":/usr/sbin:/sbin"


class Host:
    def __init__(self, case, name, hosts_file):
        holder = Process(case, ["unshare", "--net", "--uts", "--mount", "sh", "-c", SET_UP, name, hosts_file])
        holder.wait_for_text("ready")
        self.pid = holder.pid
        self.enter = ["nsenter", "--target", str(self.pid), "--net", "--uts", "--mount"]

    def call(self, *words):
        return call(*self.enter, *words)

    def bytes_received(self):
        return int(re.search(r"wire:\s*(\d+)", Path(f"/proc/{self.pid}/net/dev").read_text())[1])


class TwoHostsTest(Case):
    def setUp(self):
        super().setUp()
        trial = ["unshare", "--net", "--uts", "--mount", "ip", "link", "add", "type", "veth"]
        if os.geteuid() != 0 or call(*trial).returncode != 0:
            self.skipTest("making network namespaces needs root, with CAP_SYS_ADMIN and CAP_NET_ADMIN")
        names = "127.0.0.1 localhost\n" + "".join(f"{ip} {name}\n" for name, ip in ADDRESSES.items())
        self.hosts = {name: Host(self, name, self.write("hosts", names)) for name in ADDRESSES}
        self.login, self.node = self.hosts.values()
        pair = ["wire", "type", "veth", "peer", "name", "wire", "netns", self.node.pid]
        self.login.call("ip", "link", "add", *pair).check_returncode()
        for name, host in self.hosts.items():
            host.call("ip", "address", "add", ADDRESSES[name] + "/24", "dev", "wire").check_returncode()
            host.call("ip", "link", "set", "wire", "up").check_returncode()

    def across_hosts(self):
        """An mpirun on node7, whose way to the other host is nsenter in the place of ssh."""
        agent = self.write("agent", f'#!/bin/sh\nshift\nexec {shlex.join(self.login.enter)} sh -c "$*"\n')
        agent.chmod(0o700)
        mpirun = "mpirun --allow-run-as-root --bind-to none --host node7:2,login:1 -np 3"
        mpirun += " --mca pml ob1 --mca btl self,vader,tcp --mca btl_vader_single_copy_mechanism none"
        return [*self.node.enter, *mpirun.split(), "--mca", "plm_rsh_agent", agent]

    def test_ranks_on_two_hosts_and_a_viewer_with_bind(self):
        words = [*MODEL, "--duration", "200"]
        live = ["--listen", "--paused", "--bind", "0.0.0.0", "--placement", "round-robin"]
        run = Run(self, *words, *live, before=self.across_hosts())
        self.assertEqual(run.connection()["host"], "node7")
        run.wait_for_text("the link is not encrypted")
        steer = [SPIKEHELM, "steer", run.folder]
        outcome(self.login.call(*steer, "stimulate V1 current=300 duration=100"))
        received = self.login.bytes_received()
        outcome(self.node.call(*steer, "step 100"))
        self.assertGreater(self.login.bytes_received(), received + 10_000, "no spikes crossed the wire")
        # A knapsack moves nothing if the times happen to be even, but no cut of a curve is round-robin.
        self.assertGreater(outcome(self.login.call(*steer, "rebalance sfc force"))["tiles_moved"], 0)
        outcome(self.login.call(*steer, "resume"))
        report = run.report()

        alone = Run(self, *words, "--at", "0:stimulate V1 current=300 duration=100", name="alone").report()
        self.assertEqual((report["ranks"], report["spike_digest"]), (3, alone["spike_digest"]))
        foreign = self.login.call(SPIKEHELM, "run", *MODEL, "--listen", "--bind", "node7")
        self.assert_fails(foreign, 2, "not an address of this machine")

    def test_a_program_on_two_hosts_is_watched_through_ssh(self):
        if reason := sshd.obstacle():
            self.skipTest(reason)
        keys = sshd.Keys(self)
        config = keys.client_config("")
        keys.serve(ADDRESSES["node7"], 22, before=self.node.enter)
        folder, program = self.folder / "watched", SPIKEHELM.parents[1] / "watched/imbalance"
        mpirun = self.across_hosts()[len(self.node.enter) :]
        # Like ssh, this way to the other host drops the environment. That host's clock is a day ahead.
        other = "env -i PATH=$PATH unshare --time --monotonic 86400 --fork"
        self.write("agent", f'#!/bin/sh\nshift\nexec {shlex.join(self.login.enter)} {other} sh -c "$*"\n')
        words = [*mpirun, "-x", "WORK_ASLEEP=1", program, "10000", "2", "3"]
        job = Process(self, [*self.node.enter, SPIKEHELM, "watch", "--listen", "--out", folder, "--", *words])
        job.wait_for((folder / "connection.json").exists, "the relay")
        steer = [SPIKEHELM, "steer", "--ssh", "root@node7", "--ssh-config", config, folder, "diagnose"]
        wait_until(lambda: outcome(self.login.call(*steer))["time_ms"] > 800, "a diagnosis")
        found = outcome(self.login.call(*steer))
        self.assertEqual(
            (found["cause"], found["slowest_rank"], found["late_senders"][0]["rank"]), ("imbalance", 2, 2)
        )
        job.end()
        report = json.loads((folder / "report.json").read_text())
        self.assertEqual([rank["node"] for rank in report["by_rank"]], ["node7", "node7", "login"])
        self.assertGreater(report["sent_bytes"][2][0], 0)

    def test_a_job_on_a_node_is_reached_only_by_the_printed_tunnels(self):
        if reason := sshd.obstacle():
            self.skipTest(reason)
        keys = sshd.Keys(self)
        config = keys.client_config("")
        servers = {name: keys.serve(ip, 22, before=self.hosts[name].enter) for name, ip in ADDRESSES.items()}
        job = {
            "before": self.node.enter,
            "env": os.environ | {"SLURM_JOB_ID": "1", "SLURM_SUBMIT_HOST": "login"},
        }
        ssh = ["--ssh", "root@login", "--ssh-config", config]

        run = Run(self, *MODEL, "--listen", "--paused", **job)
        run.wait_for_text("ssh -N")
        self.assertIn(f"spikehelm view --ssh root@login {run.folder}\n", run.output())
        connection = (run.folder / "connection.json").read_text()
        direct = self.write("direct.json", connection.replace("127.0.0.1", "node7"))
        for place in (run.folder, direct):
            self.assert_fails(self.login.call(SPIKEHELM, "steer", place, "status"), 1, "refused")
        outcome(self.login.call(SPIKEHELM, "steer", *ssh, run.folder, "status"))

        printed = shlex.split(re.search("ssh (-N .*)", run.output())[1])
        self.assertEqual((printed[1:3], printed[-1]), (["-J", "root@login"], "root@node7"))
        tunnel = Process(self, [*self.login.enter, "ssh", "-v", "-F", config, *printed])
        tunnel.wait_for_text("Local forwarding listening on 127.0.0.1")
        outcome(self.login.call(SPIKEHELM, "steer", self.write("copy.json", connection), "stop"))
        run.finish()

        # Where logins to nodes are barred, the login node forwards to a bound port.
        servers["node7"].end()
        bound = Run(self, *MODEL, "--listen", "--paused", "--bind", "node7", name="bound", **job)
        port = bound.connection()["port"]
        bound.wait_for_text(f"ssh -N -L {port}:node7:{port} root@login\n")
        outcome(self.login.call(SPIKEHELM, "steer", *ssh, bound.folder, "stop"))
        bound.finish()


main()
