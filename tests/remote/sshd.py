"""A real sshd with its own keys and configuration, which lets in only the test's own user and key."""

import os
import pwd
from pathlib import Path

from driving import SOURCE, Process, call

USER = pwd.getpwuid(os.geteuid()).pw_name
PROGRAM = next((p for p in (Path("/usr/sbin/sshd"), SOURCE / "build/sshd/usr/sbin/sshd") if p.exists()), None)

# Run as root, sshd wants a user and a folder of its own. It gets them in a private view of the files.
AS_ROOT = """
mount -t tmpfs tmpfs /run && mkdir -m 755 /run/sshd &&
mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/shadow" /etc/shadow && exec "$@"
"""


def obstacle():
    if PROGRAM is None:
        return "there is no sshd; scripts/test fetches one"
    if os.geteuid() == 0 and call("unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", "/run").returncode:
        return "sshd needs a mount namespace when it is run as root, and none can be made here"
    if pwd.getpwuid(os.geteuid()).pw_shell.endswith(("nologin", "false")):
        return f"{USER} has no login shell"
    return None


class Keys:
    def __init__(self, case):
        self.case, self.folder = case, case.folder
        for name in ("host_key", "user_key"):
            call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name).check_returncode()
        case.write("known_hosts", "test " + (self.folder / "host_key.pub").read_text())
        case.write(
            "passwd", f"{USER}:*:0:0::{self.folder}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n"
        )
        case.write("shadow", f"{USER}:*:::::::\n")
        self.home = self.folder if os.geteuid() == 0 else Path(pwd.getpwuid(os.geteuid()).pw_dir)

    def client_config(self, hosts):
        return self.case.write(
            "ssh_config",
            f"{hosts}\nHost *\nIdentityFile {self.folder}/user_key\nIdentitiesOnly yes\nHostKeyAlias test\n"
            f"UserKnownHostsFile {self.folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
            "StrictHostKeyChecking yes\nUpdateHostKeys no\nKexAlgorithms curve25519-sha256\n",
        )

    def serve(self, address, port, before=()):
        config = self.case.write(
            f"sshd_config_{address}_{port}",
            f"ListenAddress {address}:{port}\nHostKey {self.folder}/host_key\nAllowUsers {USER}\n"
            f"AuthorizedKeysFile {self.folder}/user_key.pub\nAuthenticationMethods publickey\n"
            "PidFile none\nStrictModes no\nPermitUserRC no\nUsePAM no\n",
        )
        private = ["unshare", "--mount", "sh", "-c", AS_ROOT, self.folder] if os.geteuid() == 0 else []
        server = Process(self.case, [*before, *private, PROGRAM, "-D", "-e", "-f", config])
        server.wait_for_text("Server listening")
        return server
