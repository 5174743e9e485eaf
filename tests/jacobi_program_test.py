"""jacobi from the command line: the original's flags, --dump, and sizes past 32 bits."""

import resource
import unittest

from support.program import ProgramTest, has_gpu


class JacobiTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "two.txt").write_text("2\n1\n5\n7\n11\n13\n")

    def dumped(self, name):
        """The values of a dumped array, column by column."""
        lines = (self.folder / "out" / f"{name}.mtx").read_text().splitlines()
        return [float(line) for line in lines[2:]]

    def test_the_original_flags_in_every_spelling(self):
        for flags in (
            "-f two.txt -i 2 -j 2 -n 2 -k 2 -t 3",
            "-ftwo.txt -j2 -n2 -k2 -t=3",
            "--file two.txt --Ni 2 --Nj 2e0 --iterations 2 --kernel 2 --tilesize 3",
            "--file=two.txt --Ni=2 iterations=2 --kernel=2 --timeout 99 --tilesize=3",
        ):
            (row,) = self.rows("run", "jacobi", *flags.split())
            settings = [row[name] for name in ("variant", "n", "iterations", "tile")]
            self.assertEqual(settings, ["tiled", "2", "2", "3"])
            self.assertAlmostEqual(float(row["result"]), 32 / 7, places=5)
        (row,) = self.rows("run", "jacobi", "-k", 1, "-i", 5, "-n", 1)
        self.assertEqual((row["variant"], row["threads"]), ("one-block", "5"))

    def test_a_diverged_run_dumps_its_inputs_and_no_output(self):
        self.warplab("run", "jacobi", "file=two.txt", "iterations=1", "--dump", "out")
        (self.folder / "grows.txt").write_text("1 2 4 1 3 5")
        (row,) = self.rows("run", "jacobi", "file=grows.txt", "--dump", "out", status=1)
        self.assertEqual(row["status"], "diverged")
        self.assertEqual((self.dumped("A"), self.dumped("b")), ([1, 4, 2, 1], [3, 5]))
        self.assertFalse((self.folder / "out/output.mtx").exists())

    def test_bad_flags_name_the_cause(self):
        for flags, words in (
            ("-i 2 -j 3", "-i 2 and -j 3 differ"),
            ("-f two.txt -j 3", "disagrees with two.txt"),
            ("-k mine.cu", "--source FILE.cu"),
            ("-n 1 --iterations 2", "is given twice"),
            ("-n", "-n needs a value"),
        ):
            done = self.warplab("run", "jacobi", *flags.split(), status=2)
            self.assertIn(words, " ".join((done.stdout + done.stderr).split()))

    def test_a_generated_system_against_steps_taken_here(self):
        n, x, done = 37, [0.0] * 37, 0
        for steps in (1, 2, 3, 100):
            self.warplab("run", "jacobi", f"n={n}", f"iterations={steps}", "--dump", "out")
            a, b = self.dumped("A"), self.dumped("b")
            rows = [a[i::n] for i in range(n)]
            diagonal = [row.pop(i) for i, row in enumerate(rows)]
            self.assertEqual({value for row in [*rows, b] for value in row}, set(range(1, n + 1)))
            for row, entry in zip(rows, diagonal):
                self.assertIn(entry - 1 - sum(row), range(1, n + 1))
            for _ in range(steps - done):
                x = [
                    (b[i] - sum(u * v for u, v in zip(rows[i], x[:i] + x[i + 1 :]))) / diagonal[i]
                    for i in range(n)
                ]
            done = steps
            for found, expected in zip(self.dumped("output"), x):
                self.assertAlmostEqual(found, expected, delta=1e-7)

    def test_the_inputs_depend_on_the_seed_alone(self):
        def result(*settings):
            return self.rows("run", "jacobi", "n=300", "iterations=2", *settings)[0]["result"]

        self.assertEqual(result("cpu_threads=1"), result("cpu_threads=3"))
        self.assertNotEqual(result("seed=5"), result("seed=6"))

    def test_n_46341_is_refused_where_it_does_not_fit(self):
        """Its n * n is the first past 2^31, and must not wrap round to a size that fits."""

        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))

        words = ("run", "jacobi", "n=46341", "--device", "cpu")
        (row,) = self.rows(*words, status=1, preexec_fn=limit)
        self.assertEqual(row["status"], "invalid")
        self.assertIn("GiB", row["message"])

    def test_n_46341_is_right_on_a_gpu_with_room(self):
        if not has_gpu():
            self.skipTest("needs a GPU")
        variants = "variant=tiled,warp-row,wide,tuned,cublas"
        words = ["run", "jacobi", "n=46341", "iterations=2", variants, "--device=cuda"]
        rows = self.rows(*words, status=None)
        self.assertEqual(len(rows), 5)
        for row in rows:
            self.assertTrue(row["status"] == "ok" or "does not fit" in row["message"], row)


if __name__ == "__main__":
    unittest.main()
