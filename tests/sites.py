"""A real installation, driven from outside: its commands and its server."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
TEST_ONLY = (
    "DATABASE_URL",
    "RECSITE_SECRET_KEY",
    "DJANGO_SETTINGS_MODULE",
    "DJANGO_ALLOW_ASYNC_UNSAFE",
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Site:
    def __init__(self, data_dir, program=MANAGE, **env):
        self.data_dir = Path(data_dir)
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.program = program
        self.env = {name: value for name, value in os.environ.items() if name not in TEST_ONLY}
        self.env |= {"RECSITE_DATA_DIR": str(data_dir), **env}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.data_dir / "server.log"

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env,
            cwd=self.data_dir,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def invitation(self):
        """A link that makes a researcher account."""
        return self.url + self.json("invite")["path"]

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port), *self.options],
                env=self.env,
                cwd=self.data_dir,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(OSError), urlopen(f"{self.url}/health", timeout=30):
                return
            time.sleep(0.1)
        self.kill()
        raise AssertionError(self.log.read_text())

    def printed(self, after):
        """The last word that the server printed after this text, once it has."""
        for _ in range(100):
            if after in (log := self.log.read_text()):
                return log.rsplit(after, 1)[1].split()[0]
            time.sleep(0.1)
        raise AssertionError(log)

    def kill(self):
        """End the server and its workers outright."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextmanager
    def serving(self, *options):
        self.options = options
        self.start()
        try:
            yield self
        finally:
            self.kill()
