"""A real terminal to type into and read from: a tmux server of its own with one window."""

import os
import re
import shlex
import subprocess
import tempfile
import time

BUSY = re.compile(r"Esc cancels|Tracing… |[└+] (sweep|tune|baseline:|trace:) ")


class Terminal:
    """Runs `command`, a list of words, in `folder`. The screen stays after it ends."""

    def __init__(self, command, folder, size=(80, 24), env=None):
        self.scratch = tempfile.TemporaryDirectory()
        self.socket = os.path.join(self.scratch.name, "tmux")
        self.status_file = os.path.join(self.scratch.name, "status")
        variables = {"LC_ALL": "C.UTF-8", **(env or {})}
        words = ["env", *(f"{name}={value}" for name, value in variables.items()), *map(str, command)]
        line = f"{shlex.join(words)}; echo $? >{shlex.quote(self.status_file)}; exec cat"
        self.tmux(
            *("start-server", ";", "set", "-g", "status", "off", ";"),
            *("set", "-g", "escape-time", "0", ";"),
            *("set", "-g", "default-terminal", "screen", ";"),  # in every terminfo
            *("new-session", "-d", "-x", size[0], "-y", size[1], "-c", folder, "sh", "-c", line),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        subprocess.run(["tmux", "-S", self.socket, "kill-server"], capture_output=True, timeout=60)
        self.scratch.cleanup()

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, words)]
        return subprocess.check_output(command, encoding="utf-8", timeout=60)

    def press(self, *keys):
        """Keys by their tmux names: Enter, Down, C-z, q."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, colour=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colour else []))

    def until(self, condition, what, pause=0.03):
        """The first screen that meets `condition`."""
        deadline = time.monotonic() + 60
        while not condition(screen := self.screen()):
            if self.ended():  # only what is still on its way to the screen can come
                deadline = min(deadline, time.monotonic() + 2)
            if time.monotonic() > deadline:
                raise AssertionError(f"{what} never came:\n{screen}")
            time.sleep(pause)
        return screen

    def wait(self, pattern):
        return self.until(lambda screen: re.search(pattern, screen), repr(pattern))

    def idle(self, pattern=r"\? help"):
        """The first screen that has `pattern` while nothing is running."""
        return self.until(
            lambda screen: re.search(pattern, screen) and not BUSY.search(screen), repr(pattern)
        )

    def ended(self):
        return os.path.exists(self.status_file) and os.path.getsize(self.status_file) > 0

    def exit_status(self):
        self.until(lambda _: self.ended(), "the end")
        with open(self.status_file, encoding="ascii") as file:
            return int(file.read())
