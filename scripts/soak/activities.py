"""What a round consists of. Each activity gets the round's number, and fails unless it had its effect."""

from __future__ import annotations

import random
import struct
import zlib
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path

from common.script import expect, wait_for
from soak.desk import NOTE_COUNT, Desk

IMAGE_WIDTH, IMAGE_HEIGHT = 1600, 1200
ROUNDS_PER_THREAD = 4
LONG_PROMPTS, LONG_PROMPT_WORDS = 24, 10_000
DIGEST = """
name = "Digest"
step = [
    { id = "goal", kind = "goal", text = "Sum up the day" },
    { id = "write", kind = "ai", after = ["goal"], with = "anthropic", instructions = "Be brief." },
    { id = "save", kind = "write-note", after = ["write"], path = "notes/digest-{{time}}.md" },
    { id = "review", kind = "final-review" },
]
"""
ACTION = """
name = "Act"
step = [
    { id = "goal", kind = "goal", text = "Count these words" },
    { id = "act", kind = "action", after = ["goal"], target = "TARGET" },
    { id = "review", kind = "final-review" },
]
"""


def prepare(desk: Desk) -> None:
    write_image(desk.home / "picture.png")
    # sled starts seven threads for good when the log first passes 1 MiB, which must not look like growth.
    for _ in range(LONG_PROMPTS):
        desk.daybook("ask", "--vault", ".", "--with", "anthropic", "word " * LONG_PROMPT_WORDS)
    desk.daybook("agent", "add", "claude-code", "--yes")
    for example in ("open-tasks", "table-of-contents"):
        desk.daybook("plugin", "install", "--example", example, "--yes")
    desk.daybook("action", "add", "Count words", "--", "wc", "-w")
    targets = {"program": desk.daybook("action", "list")[0]["target"], "plugin": "plugin:open-tasks/list"}
    for name, target in targets.items():
        (desk.home / f"{name}.toml").write_text(ACTION.replace("TARGET", target))
    (desk.home / "digest.toml").write_text(DIGEST)
    desk.daybook("workflow", "import", "../digest.toml")
    desk.daybook("automation", "create", "Digest", "--vault", ".", "--at", "00:00", "--zone", "UTC")
    desk.palette("Open Workflows")
    desk.keys("Tab", "Return", "ctrl+w")
    desk.open_note("Plan")
    # The setup card's key field gets the keyboard, and the local model is two stops further on.
    desk.keys("ctrl+3", "Tab", "Tab", "Return")


def edit(desk: Desk, number: int) -> None:
    """Typed and accepted in the window."""
    if number % ROUNDS_PER_THREAD == 0:
        desk.keys("ctrl+shift+j")
    desk.keys("ctrl+3")
    desk.enter(f"please edit {number}")
    wait_for("the proposal", lambda: desk.daybook("pending"))
    desk.keys("ctrl+shift+r", "ctrl+Return")
    wait_for("the edit", lambda: f"version {number}." in (desk.vault / "Plan.md").read_text())


def image(desk: Desk, number: int) -> None:
    desk.daybook("ask", "--vault", ".", "--with", "anthropic", "--image", "../picture.png", f"What is in {number}?")


def command(desk: Desk, number: int) -> None:
    """Approved from the command line and in the window by turns, since only the window's has a terminal."""
    asked = desk.daybook("ask", "--vault", ".", "--with", "anthropic", f"please run {number}", status=3)
    if number % 2:
        desk.daybook("approve", desk.daybook("pending")[0]["id"])
    else:
        desk.palette("Review the next proposed command")
        desk.keys("Return")
    wait_for("the command", lambda: holds(desk.home / "ran", number))
    wait_for("its end", lambda: not desk.daybook("pending"))
    desk.daybook("thread", "delete", asked["thread"])
    if number % 2 == 0:
        desk.keys("ctrl+5", "ctrl+shift+w", "ctrl+2")


def shell(desk: Desk, number: int) -> None:
    desk.palette("New terminal")
    desk.enter(f"seq 2000; echo {number} >~/typed")
    wait_for("the shell", lambda: holds(desk.home / "typed", number))
    desk.keys("ctrl+shift+w", "ctrl+2")


def agent(desk: Desk, number: int) -> None:
    turn = desk.daybook("ask", "--vault", ".", "--with", "claude-code", f"Hello {number}")
    expect(turn["text"] == "Done.", turn)


def workflow(desk: Desk, _: int) -> None:
    """Run on its canvas, and then two that stop at an action."""
    before = digests(desk)
    desk.palette("Open Workflows")
    desk.keys("ctrl+r")
    wait_for("the run", lambda: digests(desk) != before)
    desk.keys("ctrl+w")
    for name in ("program", "plugin"):
        desk.daybook("workflow", "step", "--vault", ".", f"../{name}.toml", status=3)
        desk.daybook("approve", desk.daybook("pending")[0]["id"])


def digests(desk: Desk) -> set[str]:
    return {path.read_text() for path in desk.vault.glob("notes/digest-*.md")}


def automation(desk: Desk, _: int) -> None:
    """Keeps the trigger at the coming minute, so that the scheduler starts a run in most of them."""
    wait_for("the scheduled run", lambda: not is_running(desk))
    coming = datetime.now(timezone.utc) + timedelta(minutes=1)
    if coming.second < 50:
        desk.daybook("automation", "run", "Digest")
        desk.daybook("automation", "edit", "Digest", "--at", coming.strftime("%H:%M"))


def is_running(desk: Desk) -> bool:
    statuses = {entry["status"] for entry in desk.daybook("automation", "history", "Digest")}
    expect(statuses <= {"queued", "running", "completed", "skipped"}, statuses)
    return bool(statuses & {"queued", "running"})


def plugin(desk: Desk, _: int) -> None:
    desk.palette("Open tasks Tasks")
    desk.daybook("plugin", "run", "--vault", ".", "open-tasks", "tasks")
    desk.daybook("plugin", "run", "--vault", ".", "table-of-contents", "update", "--note", "Page 000.md", status=3)
    desk.daybook("reject", desk.daybook("pending")[0]["id"])


def tabs(desk: Desk, number: int) -> None:
    """A note, which is typed in, and one of the other kinds of tab."""
    name = f"Page {1 + number % (NOTE_COUNT - 1):03}"
    desk.open_note(name)
    desk.enter(f"Seen in round {number}.")
    desk.keys("ctrl+w")
    wait_for("the save", lambda: f"round {number}." in (desk.vault / f"{name}.md").read_text())
    pages = [("Open the Timeline", "Timeline"), ("Settings: storage", "Settings")]
    opening, title = pages[number % len(pages)]
    desk.palette(opening)
    desk.wait_for_title(title)
    desk.keys("ctrl+w")
    desk.open_note("Plan")


def holds(path: Path, number: int) -> bool:
    return path.exists() and path.read_text().strip() == str(number)


def write_image(path: Path) -> None:
    """Every eighth row is noise, which gives it the size of a screenshot."""
    noise = random.Random(0)
    length = 3 * IMAGE_WIDTH
    rows = b"".join(b"\0" + (bytes(length) if y % 8 else noise.randbytes(length)) for y in range(IMAGE_HEIGHT))
    header = struct.pack(">IIBBBBB", IMAGE_WIDTH, IMAGE_HEIGHT, 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


ALL: dict[str, Callable[[Desk, int], None]] = {
    each.__name__: each for each in (edit, image, command, shell, agent, workflow, automation, plugin, tabs)
}
