"""The console on terminals of every kind, and when they close, stop or change."""

import fcntl
import os
import pty
import re
import select
import shlex
import signal
import struct
import termios
import time
import unittest
from pathlib import Path

from support.program import WARPLAB, ProgramTest
from support.tmux import Terminal

SMALL = ["gemv", "variant=texture", "rows=100", "cols=4", "--device", "cpu"]
SLOW = ["frames", "variant=serial", "rounds=100", "frames=10000", "--device", "cpu"]
MOUSE_ON = re.compile(rb"\x1b\[\?[\d;]*100[0236][\d;]*h")


def process_fields(pid):
    """Those of /proc/PID/stat after the name; empty once the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
    return [] if fields[0] == "Z" else fields


def children(pid):
    processes = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    return [child for child in processes if process_fields(child)[1:2] == [str(pid)]]


def all_end(pids):
    deadline = time.monotonic() + 20
    while any(map(process_fields, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(process_fields, pids))


def wake_ups(pid):
    """Counts that grow whenever one of its threads has run."""
    threads = sorted(Path(f"/proc/{pid}/task").glob("*/status"))
    return [re.findall(r"ctxt_switches:\s*(\d+)", thread.read_text()) for thread in threads]


class Wire:
    """The program on a bare pseudo-terminal, for the bytes that it sends."""

    def __init__(self, test, words, ignore_hangup=False, **env):
        env = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **env}
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
            if ignore_hangup:
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
            os.chdir(test.folder)
            state = {"XDG_STATE_HOME": str(test.folder)}
            os.execve(WARPLAB, [WARPLAB, *words], {**os.environ, **state, **env})
        self.output = b""
        test.addCleanup(all_end, [self.pid])  # it may still write to the folder as it ends
        test.addCleanup(self.hang_up)

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
        self.fd = None

    def read(self):
        if not select.select([self.fd], [], [], 60)[0]:
            raise AssertionError(f"nothing more came after {self.output[-2000:]!r}")
        try:
            data = os.read(self.fd, 65536)
        except OSError:
            data = b""
        self.output += data
        return data

    def wait(self, pattern, repaint=True):
        """Curses sends only the cells that change, so a quiet screen is asked for in full."""
        start, deadline = len(self.output), time.monotonic() + 60
        while not re.search(pattern, self.output[start:]):
            if repaint and not select.select([self.fd], [], [], 0.2)[0]:
                os.write(self.fd, b"\x0c")
            if not self.read() or time.monotonic() > deadline:
                raise AssertionError(f"{pattern!r} is not in {self.output[-2000:]!r}")

    def finish(self, keys=b""):
        """The exit status, after all that it sends."""
        os.write(self.fd, keys)
        deadline = time.monotonic() + 60
        while self.read():
            if time.monotonic() > deadline:
                raise AssertionError(f"it keeps sending: {self.output[-2000:]!r}")
        if not all_end([self.pid]):
            raise AssertionError("it closed the terminal, and did not end")
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class TerminalTest(ProgramTest):
    def start(self, *options, **env):
        wire = Wire(self, [*SMALL, *options], **env)
        wire.wait(rb"run 1,")
        return wire

    def tmux(self, command, **env):
        terminal = Terminal(command, self.folder, env={"XDG_STATE_HOME": self.folder, **env})
        self.addCleanup(terminal.close)
        return terminal

    def test_closing_the_terminal_ends_all_its_processes(self):
        for words, sign in [(SMALL, rb"run 1,"), (SLOW, rb"checking")]:
            for ignore_hangup in [False, True]:
                with self.subTest(words=words, ignore_hangup=ignore_hangup):
                    wire = Wire(self, words, ignore_hangup)
                    wire.wait(sign)
                    family = [wire.pid, *children(wire.pid)]
                    self.assertGreater(len(family), 1)
                    wire.hang_up()
                    self.assertTrue(all_end(family))

    def test_an_idle_console_never_wakes(self):
        """It may take a while to settle. A timer of up to 2.5 s then fires in every try."""
        wire = self.start()
        for _ in range(8):
            if select.select([wire.fd], [], [], 0.2)[0]:
                wire.read()  # a console that waits for room to write would look idle
            before = wake_ups(wire.pid)
            time.sleep(2.5)
            if wake_ups(wire.pid) == before and process_fields(wire.pid)[0] == "S":
                return
        self.fail("it keeps waking")

    def test_borders_are_lines_in_any_locale_and_terminal(self):
        for term in ["xterm", "screen", "linux", "vt100"]:
            for locale in ["C", "C.UTF-8", "xx_YY.UTF-8"][: 3 if term == "xterm" else 2]:
                with self.subTest(term=term, locale=locale):
                    wire = self.start(TERM=term, LC_ALL=locale)
                    self.assertEqual(wire.finish(b"q"), 0)
                    self.assertEqual(wire.output.isascii(), locale != "C.UTF-8")
                    corner = "┌" if locale == "C.UTF-8" else "+"
                    self.assertIn(corner, wire.output.decode())
                    self.assertNotRegex(wire.output, rb"\x1b\(0|\x0e|\x1b\[[\d;]*11m")

    def test_colours_keep_the_background_and_obey_no_color(self):
        def colours(**env):
            wire = self.start(**env)
            wire.finish(b"q")
            codes = b";".join(re.findall(rb"\x1b\[([\d;]*)m", wire.output)).split(b";")
            return {int(code) for code in codes if code and int(code) >= 30} - {39, 49}

        used = colours()
        self.assertTrue(used and used <= {31, 32, 34, 35, 36}, used)  # no yellow, black or white
        self.assertEqual(colours(NO_COLOR="1"), set())

    def test_a_heat_map_is_shaded_where_there_are_256_colours(self):
        for term, shaded in [("xterm-256color", True), ("xterm", False)]:
            wire = self.start(TERM=term)
            os.write(wire.fd, b"srows=100,200 cols=4,8\r")
            wire.wait(rb"runs done")
            self.assertEqual(b"48;5;227m" in wire.output, shaded)
            self.assertEqual("░".encode() in wire.output, not shaded)

    def test_the_mouse_works_and_can_be_off(self):
        wire = self.start()
        self.assertRegex(wire.output, MOUSE_ON)
        os.write(wire.fd, b"\x1b[<0;45;2M\x1b[<0;45;2m")
        wire.wait(rb"__global__")
        os.write(wire.fd, b"M")
        wire.wait(rb"\x1b\[\?[\d;]*1000l")
        wire = self.start("--no-mouse")
        wire.finish(b"q")
        self.assertNotRegex(wire.output, MOUSE_ON)

    def test_every_mode_is_restored_however_it_ends(self):
        for keys, number, status in [(b"q", 0, 0), (b"\x03", 0, 0), (b"", signal.SIGTERM, 130)]:
            with self.subTest(keys=keys, signal=number):
                wire = self.start()
                os.kill(wire.pid, number)
                self.assertEqual(wire.finish(keys), status)
                modes = {}
                for numbers, switch in re.findall(rb"\x1b\[\?([\d;]+)([hl])", wire.output):
                    modes.update(dict.fromkeys(numbers.split(b";"), switch))
                # The cursor is shown and lines wrap; all else is off.
                on = {mode for mode, switch in modes.items() if switch == b"h"}
                self.assertEqual(on - {b"7"}, {b"25"})
                wanted = termios.ECHO | termios.ICANON | termios.ISIG
                self.assertEqual(termios.tcgetattr(wire.fd)[3] & wanted, wanted)

    def test_without_a_usable_terminal_it_points_to_run(self):
        self.assertIn("warplab run", self.warplab(status=2).stderr)
        for term in ["dumb", "no-such-terminal", ""]:
            with self.subTest(term):
                wire = Wire(self, SMALL, TERM=term)
                self.assertEqual(wire.finish(), 2)
                self.assertIn(b"warplab run", wire.output)

    def test_escape_erase_and_arrows(self):
        terminal = self.tmux([WARPLAB, *SMALL])
        terminal.idle("run 1,")
        terminal.press("e", "abcd")
        terminal.tmux("send-keys", "-H", "08", "7f")
        terminal.wait(r"> ab +│")
        terminal.press("Escape")
        terminal.until(lambda screen: "Export" not in screen, "the dialog's end")
        terminal.press("Down")
        terminal.wait("▸threads")
        terminal.type("\x1b[B\x1b[1;9Z\x1b[99~")  # Down in the other mode, and two unknown keys
        terminal.press("Down")
        self.assertIn("[gemv]", terminal.wait("▸tile"))

    def test_a_paste_is_never_keys(self):
        terminal = self.tmux([WARPLAB, *SMALL])
        terminal.idle("run 1,")
        for text, sign in [("threads=64\n", r"threads +64"), ("q\x1b[Be\n" * 2000, "the limit is")]:
            terminal.tmux("set-buffer", text, ";", "paste-buffer", "-p")
            self.assertIn("▸variant", terminal.idle(sign))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["warplab"])

    def test_a_paste_may_come_in_pieces_or_lose_its_end(self):
        wire = self.start()
        for piece in [b"\x1b[200~thre", b"ads=64\x1b", b"[201~"]:
            time.sleep(0.1)
            os.write(wire.fd, piece)
        wire.wait(rb"run 2,")
        os.write(wire.fd, b"\x1b[200~e")
        time.sleep(4)
        self.assertEqual(wire.finish(b"q"), 0)

    def test_the_editor_and_the_shell_get_the_terminal_without_paste_mode(self):
        on, off = rb"\x1b\[\?2004h", rb"\x1b\[\?2004l"
        wire = self.start(VISUAL="echo EDITING")
        self.assertRegex(wire.output, on)
        os.write(wire.fd, b"E\r")
        wire.wait(rb"(?s)%b((?!%b).)*EDITING.*%b" % (off, on, on), repaint=False)
        for stop in [lambda: os.write(wire.fd, b"\x1a"), lambda: os.kill(wire.pid, signal.SIGTSTP)]:
            stop()  # with no shell as its parent, it goes on at once
            wire.wait(rb"(?s)%b.*%b" % (off, on), repaint=False)

    def test_escape_does_not_wait_for_the_rest_of_a_sequence(self):
        """Curses would wait a whole second, every time; a busy machine only delays some tries."""
        wire = self.start()
        for _ in range(20):
            os.write(wire.fd, b"e")
            wire.wait(rb"Enter accept")
            start = time.monotonic()
            os.write(wire.fd, b"\x1b")
            wire.wait(rb"quit", repaint=False)
            if time.monotonic() - start < 0.5:
                return
        self.fail("Esc always acts late")

    def test_keys_are_answered_during_a_run_and_escape_cancels_it(self):
        terminal = self.tmux([WARPLAB, *SLOW])
        terminal.wait("Esc cancels")
        terminal.press("Down")
        self.assertIn("Esc cancels", terminal.wait("▸threads"))
        terminal.wait(r"checking, \d+ s")
        terminal.press("Escape")
        terminal.idle("cancelled")

    def test_wide_characters_keep_the_columns(self):
        (self.folder / "行列.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\n2\n")
        self.warplab("fork", "gemv", "texture", "核心.cu")
        words = ["gemv", "file=行列.mtx", "--source", "核心.cu", "--device", "cpu"]
        terminal = self.tmux([WARPLAB, *words])
        screens = [terminal.idle(r"(?s)行列.mtx.*Runs.*2 texture.*1 核心.cu")]
        terminal.press("e")
        terminal.type("結果.csv")
        screens.append(terminal.wait("> 結果.csv"))
        for line in "".join(screens).splitlines():
            wide = len(re.findall("[行列結果核心]", line))
            if wide:
                self.assertEqual(len(line) + wide, 80, line)
        terminal.press("Enter")
        terminal.wait("wrote 2 runs to 結果.csv")

    def test_it_repaints_after_a_stop_and_a_resize(self):
        terminal = self.tmux(["bash", "--norc", "-i"], PS1="prompt> ", HISTFILE="")
        terminal.wait("prompt>")
        terminal.press(shlex.join([WARPLAB, *SMALL]), "Enter")
        terminal.idle("run 1,")
        terminal.press("C-z")
        terminal.wait(r"(?s)Stopped.*prompt>")
        terminal.resize(100, 30)
        terminal.until(lambda _: terminal.press("stty size", "Enter") or "30 100" in _, "the size")
        terminal.press("fg", "Enter")
        terminal.wait(r"└─{98}┘")
        terminal.press("Down", "Right")
        terminal.idle("run 2,")


if __name__ == "__main__":
    unittest.main()
