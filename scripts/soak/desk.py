"""The window on a vault of many notes, with stand-ins for the model, Node and the agent."""

from __future__ import annotations

import json
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from common import desk
from common.script import PATIENCE_SECONDS, ROOT, Failed
from soak.model import Model

STAND_INS = ROOT / "replay/scenario/src/node"
NOTE_COUNT = 200
# The window has acted on a key once it has been idle for this long.
IDLE_SECONDS = 0.2


class Desk(desk.Desk):
    def __init__(self, stack: ExitStack, daybook: str) -> None:
        super().__init__(stack, Model, ["ICED_BACKEND"])
        self.program, self.node = daybook, self.home / "node"
        self.write_notes()
        self.write_node()
        self.environment |= {"SHELL": "/bin/sh", "ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "made-up-key"}
        self.window = self.open_window(daybook)

    def write_notes(self) -> None:
        sections = "".join(f"## Part {part}\n\nSome *words* on [[Plan]].\n\n- [x] A task\n\n" for part in range(40))
        for number in range(NOTE_COUNT):
            (self.vault / f"Page {number:03}.md").write_text(f"# Page {number}\n\n- [ ] Read it\n\n{sections}")
        (self.vault / "Plan.md").write_text("# Plan\n\nShip it.\n")

    def write_node(self) -> None:
        """The same scripts, with the same first lines, as `ScriptedNode` writes."""
        (self.node / "bin").mkdir(parents=True)
        preamble = f"#!/bin/sh\nhere='{self.node}'\ngiven=$(/usr/bin/env)\nPATH=/usr/bin:/bin\n"
        for path in (self.node / "bin/node", self.node / "bin/npm", self.node / "agent"):
            path.write_text(preamble + (STAND_INS / f"{path.name}.sh").read_text())
            path.chmod(0o755)
        (self.node / "version").write_text("v22.1.0")
        # The login shell's PATH is searched first, so a real Node is never found.
        (self.home / ".profile").write_text(f"PATH='{self.node}/bin':$PATH\n")

    def daybook(self, *arguments: str, status: int = 0) -> Any:
        """Runs a command in the vault, which the window carries out, and returns its JSON."""
        if self.window.poll() is not None:
            raise Failed(f"the window ended with status {self.window.returncode}")
        ended = subprocess.run(
            [self.program, "--json", *arguments],
            env=self.environment,
            cwd=self.vault,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        if ended.returncode != status:
            raise Failed(f"daybook {' '.join(arguments)} exited {ended.returncode}: {ended.stdout}{ended.stderr}")
        return json.loads(ended.stdout or "null")

    def keys(self, *keys: str) -> None:
        for key in keys:
            self.xdotool("key", key)
            self.settle()

    def enter(self, text: str) -> None:
        self.xdotool("type", text)
        self.settle()
        self.keys("Return")

    def settle(self) -> None:
        """A fixed pause would be too short on a busy machine, and the next keys would go to the wrong place."""
        started = busy = time.monotonic()
        while time.monotonic() < busy + IDLE_SECONDS:
            if is_working(self.window.pid) or is_working(self.screen.pid):
                busy = time.monotonic()
            if busy > started + PATIENCE_SECONDS:
                raise Failed("the window never comes to rest")
            time.sleep(IDLE_SECONDS / 4)

    def palette(self, command: str) -> None:
        self.keys("ctrl+shift+p")
        self.enter(command)

    def open_note(self, name: str) -> None:
        self.keys("ctrl+p")
        self.enter(name)
        self.wait_for_title(name)

    def wait_for_title(self, tab: str) -> None:
        self.xdotool("search", "--sync", "--name", f"^{tab} ", "windowfocus")


def is_working(pid: int) -> bool:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            if (thread / "stat").read_text().rpartition(") ")[2][0] in "RD":
                return True
    return False
