"""A user's experiment: new, --load, and the examples."""

import unittest

from support.program import ROOT, ProgramTest

EXAMPLES = ROOT / "examples"


class OwnExperiment(ProgramTest):
    def test_a_new_experiment_works_with_every_command(self):
        self.warplab("new", "week 1/My lab/")
        lab = ("My-lab", "--load", "week 1/My lab")
        self.assertIn("grid-stride", self.warplab("list", *lab).stdout)

        rows = self.rows("run", *lab, "variant=all", "n=1,1001", "memory=device,zero-copy")
        self.assertEqual([(r["experiment"], r["status"]) for r in rows], [("My-lab", "ok")] * 8)

        accesses = self.rows("explain", *lab, "variant=simple", "n=1024")
        counts = {(a["access"], a["requests"], a["sectors"]) for a in accesses}
        self.assertEqual(counts, {("load", "64", "256"), ("store", "32", "128")})

        self.assertEqual(self.warplab("check", *lab, "threads=33").stdout.count("passes"), 2)

        self.warplab("fork", *lab, "simple", "mine.cu")
        file = self.folder / "mine.cu"
        file.write_text(file.read_text().replace("i < n", "i <= n"))
        graded = self.warplab("check", *lab, "--source", "mine.cu", "threads=64", status=1)
        self.assertIn("out-of-bounds", graded.stdout)

    def test_an_optional_tol_can_choose_another_parameter(self):
        self.warplab("new", "lab")
        file = self.folder / "lab/experiment.c"
        tol = 'parameters[] = {{"tol", "a width to reach", WL_REAL, "", 1e-6, 1},'
        choose = 'size(wl_run *run) { double tol = wl_real(run, "tol"); if (tol) wl_resolve(run, "n", 1 / tol);'
        text = file.read_text().replace("parameters[] = {", tol).replace("size(wl_run *run) {", choose)
        file.write_text(text)
        words = ["run", "lab", "--load", "lab", "n=5"]
        rows = self.rows(*words) + self.rows(*words, "tol=1/64")
        self.assertEqual([(row["tol"], row["n"]) for row in rows], [("", "5"), ("0.015625", "64")])

    def test_new_writes_everything_or_nothing(self):
        (self.folder / "lab").mkdir()
        (self.folder / "lab/simple.cu").write_text("mine")
        for folder, cause in [
            ("lab", "exists already"),
            ("gemv", "built-in"),
            ("2024", "begin with a letter"),
            ("", "begin with a letter"),
            ("lab/simple.cu/x", "Not a directory"),
        ]:
            self.assertIn(cause, self.warplab("new", folder, status=2).stderr)
        self.assertEqual(sorted(p.name for p in self.folder.rglob("*")), ["lab", "simple.cu"])
        self.assertEqual((self.folder / "lab/simple.cu").read_text(), "mine")

    def test_a_folder_that_cannot_be_loaded_gets_a_sentence(self):
        self.warplab("new", "lab")
        file = self.folder / "lab/experiment.c"
        text = file.read_text()
        line = text[: text.index(".cpu = cpu")].count("\n") + 1
        for old, new, cause in [
            (".cpu = cpu", ".cpu = gpu", f"experiment.c:{line}:"),
            (".compare = compare,", "", ".compare"),
            ("wl_experiment experiment", "wl_experiment other", "const wl_experiment experiment"),
        ]:
            file.write_text(text.replace(old, new))
            last = self.warplab("list", "--load", "lab", status=2).stderr.splitlines()[-1]
            self.assertIn("cannot load lab", last)
            self.assertIn(cause, last)
        for folder, cause in [(".", "no .c file"), ("gone", "No such"), (file, "is a file")]:
            self.assertIn(cause, self.warplab("list", "--load", folder, status=2).stderr)

    def test_a_crash_in_host_code_is_one_row(self):
        self.warplab("new", "lab")
        file = self.folder / "lab/experiment.c"
        fill = 'wl_fill_uniform(run, "a", 0, 1);'
        crash = 'if (wl_integer(run, "n") == 2) __builtin_trap();'
        file.write_text(file.read_text().replace(fill, fill + crash))
        rows = self.rows("run", "lab", "--load", "lab", "n=1,2,3", status=1)
        self.assertEqual([r["status"] for r in rows], ["ok", "fault", "ok"])

    def test_the_examples_are_right_where_nothing_divides(self):
        for name, count in [("transpose", 3), ("matmul", 2)]:
            graded = self.warplab("check", name, "--load", EXAMPLES / name, "tile=auto", "threads=auto")
            self.assertEqual(graded.stdout.count("passes all 5 cases"), count)

    def test_each_rung_of_transpose_mends_one_waste(self):
        def waste(variant):
            words = ("--load", EXAMPLES / "transpose", "rows=32", "cols=32", f"variant={variant}")
            accesses = self.rows("explain", "transpose", *words)
            return [sum(float(a[n] or 0) for a in accesses) for n in ("sectors", "bank_conflicts")]

        # Each of 32 rows is one request to load, and one to store.
        self.assertEqual(waste("naive"), [32 * (4 + 32), 0])
        self.assertEqual(waste("tiled"), [32 * (4 + 4), 32 * 31])
        self.assertEqual(waste("padded"), [32 * (4 + 4), 0])

    def test_an_experiment_of_api_1_still_works(self):
        frozen = ("run", "frozen", "--load", ROOT / "tests/frozen/api-1")
        rows = self.rows(*frozen, "variant=all", "sign=minus")
        self.assertEqual([r["variant"] for r in rows], ["hosted", "queued"])
        for row in rows:
            self.assertEqual((row["n"], row["threads"], row["blocks"]), ("1000", "128", "4"))
            self.assertEqual((float(row["result"]), float(row["mean"])), (-249750, -249.75))
            self.assertAlmostEqual(float(row["twice_us"]) / float(row["time_us"]), 2, places=2)
        self.assertEqual(self.rows(*frozen, "note=!", status=1)[0]["message"], "the note is !")


if __name__ == "__main__":
    unittest.main()
