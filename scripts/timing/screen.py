"""A virtual display whose pixels and keyboard are reached without starting a process, so that both can be timed."""

from __future__ import annotations

import ctypes
import mmap
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

POLL_SECONDS = 0.001
# A screen that has not changed for this long has settled.
STILL_SECONDS = 0.4
PATIENCE_SECONDS = 60
# Xvfb's file begins with a header and a colour map.
PIXELS_START = 4096


class Screen:
    def __init__(self, stack: ExitStack, folder: Path) -> None:
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-br", "-nocursor", "-fbdir", str(folder)]
        command += ["-screen", "0", "1280x820x24"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        stack.callback(server.terminate)
        self.name = f":{server.stdout.readline().decode().strip() if server.stdout else ''}"
        with open(folder / "Xvfb_screen0", "rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.x11, self.xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x11.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x11.XOpenDisplay(self.name.encode()))

    def press(self, chord: str) -> None:
        """Takes X's names for keys, as in `Control_L+p`."""
        codes = [self.x11.XKeysymToKeycode(self.display, self.x11.XStringToKeysym(key.encode())) for key in chord.split("+")]
        for code, is_down in [(code, True) for code in codes] + [(code, False) for code in reversed(codes)]:
            self.xtest.XTestFakeKeyEvent(self.display, code & 0xFF, is_down, 0)
        self.x11.XFlush(self.display)

    def time(self, act: Callable[[], object], still_seconds: float = STILL_SECONDS) -> tuple[float, float]:
        """The seconds from `act` to the first change on the screen, and to the last."""
        seen = self.memory[PIXELS_START:]
        changes: list[float] = []
        started = time.perf_counter()
        act()
        while (now := time.perf_counter() - started) < (changes[-1] + still_seconds if changes else PATIENCE_SECONDS):
            if now > PATIENCE_SECONDS:
                raise TimeoutError("the screen never settled")
            if (pixels := self.memory[PIXELS_START:]) != seen:
                seen = pixels
                changes.append(time.perf_counter() - started)
            time.sleep(POLL_SECONDS)
        if not changes:
            raise TimeoutError("the screen never changed")
        return changes[0], changes[-1]

    def keys(self, *chords: str) -> float:
        """Presses them, and returns the seconds until the screen has settled."""

        def press() -> None:
            for chord in chords:
                self.press(chord)

        return self.time(press)[1]
