"""What each of the Python scripts needs: the program to try, a cache, and one way to fail."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 60


class Failed(Exception):
    pass


def exit_with(main: Callable[[], int]) -> NoReturn:
    """A failure that is no bug in the script is one line, without a traceback."""
    try:
        sys.exit(main())
    except (Failed, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def find_daybook(*build_options: str) -> str:
    """The binary that DAYBOOK names, or else the one that cargo builds."""
    if given := os.environ.get("DAYBOOK"):
        return str(Path(given).resolve())
    build = ["cargo", "build", *build_options, "--bin", "daybook", "--message-format", "json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(build, cwd=ROOT).splitlines())
    return str([message["executable"] for message in messages if message.get("executable")][-1])


def cache_folder(script: str) -> Path:
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or default) / "daybook" / script
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def expect(holds: bool, seen: object) -> None:
    if not holds:
        raise Failed(seen)


def check(what: str, holds: bool) -> bool:
    """Like `expect`, for a script that goes on after a failure."""
    print(f"{'ok' if holds else 'FAILED':<7}{what}", flush=True)
    return holds


def wait_for(what: str, has_come: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not has_come():
        expect(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.2)
