"""`view --ssh` and `steer --ssh`, behind a real sshd on loopback."""

import json
import os
import re
import shlex
import signal
import socket
from pathlib import Path

import sshd
from driving import (
    MODEL,
    PATIENCE_S,
    SPIKEHELM,
    Case,
    Process,
    Run,
    call,
    children,
    command_line,
    free_port,
    main,
    outcome,
    wait_until,
)

NODE = socket.gethostname()
ODD_NAME = '-it\'s "a" $(touch made) `touch made`; run\\'


def logins_of(process):
    return [pid for pid in children(process.pid) if "-M" in command_line(pid)]


def bytes_written(pid):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


class SshTest(Case):
    def setUp(self):
        super().setUp()
        if reason := sshd.obstacle():
            self.skipTest(reason)
        self.keys = sshd.Keys(self)
        self.port = free_port()
        self.server = self.keys.serve("127.0.0.1", self.port)
        names = f"Host cluster gate node7 {NODE}\nPort {self.port}\nHost *\nHostName 127.0.0.1\n"
        self.config = self.keys.client_config(names + f"Port {free_port()}")

    def steer(self, place, *options, host="cluster", **more):
        ssh = ["--ssh", host, "--ssh-config", self.config, *options]
        return call(SPIKEHELM, "steer", *ssh, "--", place, "status", cwd=self.folder, **more)

    def logins(self):
        return self.server.output().count("Accepted publickey")

    def window_on(self, run):
        screen = Process(self, ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"])
        screen.wait_for(lambda: re.search(r"^\d+\n", screen.output(), re.MULTILINE), "a display")
        display = ":" + re.search(r"^\d+$", screen.output(), re.MULTILINE)[0]
        run.connection()
        view = [SPIKEHELM, "view", "--ssh", "cluster", "--ssh-config", self.config, run.folder]
        return Process(self, view, env=os.environ | {"DISPLAY": display})

    def busy_tunnel(self, window):
        """The window's ssh, once it has passed on far more than a greeting."""
        window.wait_for(lambda: logins_of(window), "its login")
        tunnel = logins_of(window)[0]
        window.wait_for(lambda: bytes_written(tunnel) > 100_000, "frames")
        return tunnel

    def test_a_broken_tunnel_is_made_again_but_a_refused_login_is_not_repeated(self):
        tries = self.write("tries", "")
        self.config.write_text(self.config.read_text() + f'Match exec "printf x >>{tries}"\n')
        window = self.window_on(Run(self, *MODEL, "--listen", "--at", "0:speed 0.2"))
        tunnel = self.busy_tunnel(window)
        self.server.end()
        os.kill(tunnel, signal.SIGKILL)
        window.wait_for(lambda: len(tries.read_text()) >= 3, "two tries at a machine that is away")
        self.server = self.keys.serve("127.0.0.1", self.port)
        window.wait_for_text("the tunnel is back")
        tunnel = self.busy_tunnel(window)

        tried = tries.read_text()
        (self.folder / "user_key.pub").unlink()
        os.kill(tunnel, signal.SIGKILL)
        window.wait_for_text("cannot be made again: ssh could not log in to cluster: ")
        self.assertIn("Permission denied", window.output())
        self.assertEqual(tries.read_text(), tried + "x")

    def test_a_window_learns_that_the_run_ended_while_it_was_away(self):
        run = Run(self, *MODEL, "--listen", "--at", "0:speed 0.2")
        window = self.window_on(run)
        tunnel = self.busy_tunnel(window)
        self.server.end()
        os.kill(tunnel, signal.SIGKILL)
        run.steer("stop")
        run.finish()
        self.keys.serve("127.0.0.1", self.port)
        window.wait_for_text(f"cannot be made again: cluster:{run.folder}: the run has finished")

    def test_a_window_closes_during_a_login_that_hangs(self):
        window = self.window_on(Run(self, *MODEL, "--listen", "--at", "0:speed 0.2"))
        tunnel = self.busy_tunnel(window)
        self.server.end()
        mute = self.enterContext(socket.create_server(("127.0.0.1", self.port)))
        mute.settimeout(PATIENCE_S)
        os.kill(tunnel, signal.SIGKILL)
        self.enterContext(mute.accept()[0])
        hanging = logins_of(window)[0]
        window.process.terminate()
        self.assertEqual(window.process.wait(PATIENCE_S), 1)
        self.assertIn("the link to the engine was lost", window.output())
        self.assertFalse(command_line(hanging))

    def test_the_printed_commands_work_and_the_tunnel_ends_with_the_viewer(self):
        run = Run(self, *MODEL, "--listen", "--at", "0:speed 0.2", name=ODD_NAME)
        run.wait_for_text("ssh -N")
        view = shlex.split(re.search("From another machine: (.*)", run.output())[1])
        self.assertEqual(view, ["spikehelm", "view", "--ssh", f"{sshd.USER}@{NODE}", str(run.folder)])
        port = run.connection()["port"]
        self.assertIn(f": ssh -N -L {port}:127.0.0.1:{port} {sshd.USER}@{NODE}\n", run.output())
        self.assertNotIn("warning", run.output())

        view = [SPIKEHELM, *view[1:], "--ssh-config", self.config]
        picture = self.folder / "window.png"
        Process(self, [*view, "--screenshot", picture, "--size", "1280x720"], cwd=self.folder).finish()
        self.assertTrue(picture.read_bytes().startswith(b"\x89PNG"))
        self.assertEqual(self.logins(), 1)
        self.server.wait_for_text("Disconnected from user")

        run.steer("pause")
        stepping = Process(self, [SPIKEHELM, "steer", *view[2:4], *view[5:], run.folder, "step", "1e6"])
        stepping.wait_for(lambda: self.logins() == 2, "its login")
        tunnel = logins_of(stepping)[0]
        sockets = Path(command_line(tunnel)[command_line(tunnel).index("-S") + 1]).parent
        stepping.wait_for(lambda: not sockets.exists(), "the removal of its control socket")
        self.assertTrue(command_line(tunnel))
        os.kill(stepping.pid, signal.SIGKILL)
        wait_until(lambda: not command_line(tunnel), "ssh to end")
        self.assertFalse((self.folder / "made").exists() or (self.keys.home / "made").exists())

    def test_every_way_to_name_the_run(self):
        run = Run(self, *MODEL, "--listen", "--paused", name=ODD_NAME)
        connection = run.connection()
        relative = os.path.relpath(run.folder, self.keys.home)
        for place in (relative, "~/" + relative):
            self.assertTrue(outcome(self.steer(place))["paused"])
        self.assertIn("watch", self.steer(run.folder / "watch.json").stderr)

        logins = self.logins()
        older = self.write("older.json", json.dumps({k: v for k, v in connection.items() if k != "node"}))
        outcome(self.steer(older, "--ssh-jump", "gate"))
        elsewhere = self.write("elsewhere.json", json.dumps(connection | {"node": "node7"}))
        outcome(self.steer(elsewhere, "--ssh-option", f"Port={self.port}", host="unlisted"))
        self.assertEqual(self.logins(), logins + 4)

        # A passphrase is ssh's own business, and is asked for once.
        call("ssh-keygen", "-p", "-a", "1", "-N", "sesame", "-f", self.folder / "user_key").check_returncode()
        ask = self.write("ask", f"#!/bin/sh\necho asked >>{self.folder}/asked\necho sesame\n")
        ask.chmod(0o700)
        asking = os.environ | {"SSH_ASKPASS": str(ask), "SSH_ASKPASS_REQUIRE": "force"}
        outcome(self.steer(run.folder, env=asking))
        self.assertEqual((self.folder / "asked").read_text(), "asked\n")

    def test_errors_name_their_cause(self):
        for host in ("-oProxyCommand=touch made", "a b", "$(touch made)", "me@-x", "a'b", ""):
            self.assert_fails(self.steer("run", host=host), 2, "--ssh must be [USER@]HOST")
        self.assert_fails(call(SPIKEHELM, "view", "--ssh=-v", "run"), 2, "--ssh must be [USER@]HOST")
        self.assert_fails(call(SPIKEHELM, "view", "--ssh", "cluster"), 2, "--ssh needs the run's folder")
        self.assert_fails(call(SPIKEHELM, "view", "--ssh-jump", "gate", "run"), 2, "need --ssh HOST")
        self.assertEqual(self.logins(), 0)

        self.assert_fails(self.steer("run", host="unlisted"), 1, "could not log in to unlisted")
        self.assert_fails(self.steer("run", env=os.environ | {"PATH": str(self.folder)}), 1, "openssh-client")
        self.assert_fails(self.steer(ODD_NAME), 2, "there is no such folder or file")
        self.assert_fails(self.steer(self.write("over/report.json", "{}").parent), 1, "the run has finished")
        damaged = self.write("damaged/connection.json", "{").parent
        self.assert_fails(self.steer(damaged), 2, f"cluster:{damaged}: this is not a connection file")

        gone = {"format": 1, "host": "127.0.0.1", "port": free_port(), "token": "0" * 32}
        for changes, status, message in (
            ({}, 1, "the engine is gone"),
            ({"node": "barred"}, 1, "start the run with --bind"),
            ({"node": "$(touch made)"}, 2, '"node" is not a host name'),
            ({"host": "/run/socket"}, 2, '"host" is not a host name'),
        ):
            self.assert_fails(
                self.steer(self.write("copy.json", json.dumps(gone | changes))), status, message
            )
        self.assertFalse((self.folder / "made").exists() or (self.keys.home / "made").exists())


main()
