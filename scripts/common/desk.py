"""The real window on a display of its own, in a scratch profile. It needs Linux, Xvfb and xdotool."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from common.model import LocalModel, Server
from common.script import PATIENCE_SECONDS

CLOSE_SECONDS_MAX = 10


class Desk:
    """All that it starts and makes ends with `stack`. Of this process's variables it has PATH and `passed_on`."""

    def __init__(self, stack: ExitStack, model: type[LocalModel], passed_on: Iterable[str]) -> None:
        self.stack, self.model = stack, Server(model)
        self.home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.vault = self.home / "Notes"
        self.vault.mkdir()
        # With no HOME yet, so that the display is not counted among the window's processes.
        self.environment = {name: os.environ[name] for name in ("PATH", *passed_on) if name in os.environ}
        self.screen = self.start("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x820x24")
        self.environment |= {
            "DISPLAY": f":{self.screen.stdout.readline().strip() if self.screen.stdout else ''}",
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.home),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.home}/no-bus",
            "DAYBOOK_DATA": str(self.home / "profile"),
            "DAYBOOK_LOCAL_URL": self.model.url,
        }

    def open_window(self, daybook: str) -> subprocess.Popen[str]:
        window = self.start(daybook, str(self.vault))
        self.xdotool("search", "--sync", "--name", "^Notes.*Daybook", "windowfocus", "--sync")
        return window

    def start(self, *command: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.stack.enter_context(process)
        self.stack.callback(stop, process)
        return process

    def run(self, *command: str) -> None:
        subprocess.run(command, env=self.environment, check=True, timeout=PATIENCE_SECONDS)

    def xdotool(self, *arguments: str) -> None:
        self.run("xdotool", *arguments)


def stop(process: subprocess.Popen[str]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(CLOSE_SECONDS_MAX)
    process.kill()
