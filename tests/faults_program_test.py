"""Faults of a whole solve, as `explain` and `run` tell them."""

import re
import unittest

from support.program import ROOT, ProgramTest

CPU = ("--device", "cpu")
LAB = ("lab", "--load", "lab", "variant=simple", "n=100", *CPU)


class SolveFaults(ProgramTest):
    def edit(self, name, old, new):
        if not (self.folder / "lab").exists():
            self.warplab("new", "lab")
        file = self.folder / "lab" / name
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))

    def assert_refused(self, sentence):
        self.assertEqual(self.rows("run", *LAB, status=1)[0]["message"], sentence)
        self.assertIn(sentence, self.warplab("explain", *LAB, status=1).stderr)

    def test_a_copy_or_a_clear_must_fit_its_arrays(self):
        a, c = 'wl_device(run, "a")', 'wl_device(run, "c")'
        room = 'wl_scratch(run, "room", 404)'
        before = ""
        for call, sentence in [
            (f"wl_copy(run, {c}, {room}, 404);", "wl_copy writes 404 bytes of c, which has 400"),
            (f"wl_copy(run, {room}, {a}, 404);", "wl_copy reads 404 bytes of a, which has 400"),
            (
                f"wl_clear(run, (char *){room} + 8, 400);",
                "wl_clear clears 400 bytes of room from byte 8 on, but it has 404",
            ),
        ]:
            self.edit("experiment.c", before + "wl_launch(", call + "wl_launch(")
            self.assert_refused(sentence)
            before = call

    def test_a_host_pointer_gets_one_sentence(self):
        self.edit("experiment.c", 'wl_device(run, "b")', 'wl_host(run, "b")')
        self.assert_refused('the kernel is given the host\'s copy of b: pass wl_device(run, "b")')

    def test_inputs_and_outputs_have_their_roles(self):
        self.edit("simple.cu", "c[i] = a[i] + b[i]", "c[i] += ((float *)a)[i] += b[i]")
        told = self.warplab("explain", *LAB, status=1).stderr
        self.assertIn("input-changed: writes element 0 of a, which is an input", told)
        self.assertIn("uninitialised: reads element 0 of c, which nothing has written", told)

    def test_scratch_memory_must_be_left_as_it_was_found(self):
        self.warplab("fork", "gemv", "split", "mine.cu")
        file = self.folder / "mine.cu"
        text = file.read_text().replace("parts[part] = ", "parts[part] += ")
        file.write_text(text)
        line = text.count("\n", 0, text.index("parts[part] += ")) + 1
        told = self.warplab("explain", "gemv", "--source", file, "cols=3", *CPU, status=1).stderr
        self.assertRegex(told, rf"\A\S*mine.cu:{line}: leftover: reads element 0 of parts ")

    def test_the_kernels_for_compute_sanitizer_are_found_at_their_lines(self):
        files = sorted((ROOT / "tests/kernels/sanitizer").glob("*.cu"))
        self.assertGreater(len(files), 2)
        for path in files:
            text = path.read_text()
            experiment = re.search(r"// warplab: (\w+)/", text)[1]
            marker = re.search(r"// (fault|warning): (\S+)", text)
            line = text.count("\n", 0, marker.start()) + 1
            warning = marker[1] == "warning"
            words = [experiment, "threads=256", "--source", path, *CPU]
            told = self.warplab("explain", *words, status=0 if warning else 1).stderr
            self.assertIn(f"{path}:{line}: {'warning: ' * warning}{marker[2]}: ", told)


if __name__ == "__main__":
    unittest.main()
