"""A real PostgreSQL on loopback. `python -m tests.postgres COMMAND...` runs a command with one."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg

from tests.sites import free_port

# Debian keeps the server's programs off PATH.
SEARCH = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
PG_CTL = shutil.which("pg_ctl", path=SEARCH)


class Postgres:
    def __init__(self, *settings):
        self.port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.settings = ["listen_addresses=127.0.0.1", f"port={self.port}", *settings]
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="recsite-postgres-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self.control("initdb", "-o", "--auth=trust --username=postgres --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = " ".join(f"-c {s}" for s in [*self.settings, "unix_socket_directories=''"])
        self.control("start", "-l", "log", "-o", options)

    def sql(self, *statements):
        with psycopg.connect(self.url, autocommit=True) as superuser:
            for statement in statements:
                superuser.execute(statement)

    def crash(self):
        self.control("stop", "-m", "immediate")

    def control(self, *arguments):
        command = [PG_CTL, "-D", "data", "--silent", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True)


if __name__ == "__main__":
    with Postgres("fsync=off") as server:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url})
    sys.exit(status)
