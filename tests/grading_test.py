"""check --require, and grade."""

import unittest

from support.program import ProgramTest, parse_rows

CPU = ["--device", "cpu"]
# Reverses an array through shared memory. A STRIDE of 2 makes each of its 64 requests a conflict.
PROGRAM = """#define N 1024
#define STRIDE 1
#define THREADS N
__global__ void reverse(int *x) {
    __shared__ int all[N * STRIDE];
    for (int i = threadIdx.x; i < N; i += blockDim.x)
        all[i * STRIDE] = x[i];
    __syncthreads();
    for (int i = threadIdx.x; i < N; i += blockDim.x)
        x[i] = all[(N - 1 - i) * STRIDE];
}
int main() {
    int x[N], *d;
    for (int i = 0; i < N; i++)
        x[i] = i;
    cudaMalloc(&d, sizeof x);
    cudaMemcpy(d, x, sizeof x, cudaMemcpyHostToDevice);
    reverse<<<1, THREADS>>>(d);
    cudaMemcpy(x, d, sizeof x, cudaMemcpyDeviceToHost);
    return x[0] != N - 1;
}
"""
CONFLICTS = PROGRAM.replace("STRIDE 1", "STRIDE 2")
ON_THE_HOST = "#define N 1024\n__global__ void reverse(int *x) {}\nint main() {}\n"
TECHNIQUE = "bank_conflicts == 0 && sectors <= N / 4 && active_lanes_pct > 90"


class Graded(ProgramTest):
    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)


class Require(Graded):
    def check(self, *words, **options):
        self.write({"in/good.cu": PROGRAM})
        return self.warplab("check", "in/good.cu", *CPU, *words, **options)

    def test_a_program_that_meets_it_passes_with_its_values(self):
        said = self.check("--require", "bank_conflicts == 0 && sectors < 2e6").stdout
        self.assertIn("the requirement is met: bank_conflicts is 0 and sectors is 256\n", said)

    def test_shared_memory_counts_also_in_a_kernel_that_is_not_the_slowest(self):
        slow = "__global__ void slow(volatile int *x) { for (int i = 0; i < 999; i++) x[0] += 0; }\n"
        text = PROGRAM.replace("int main", slow + "int main")
        self.write({"two.cu": text.replace("    reverse<<<", "    slow<<<1, 1>>>(d);\n    reverse<<<")})
        self.warplab("check", "two.cu", "--require", "shared_bytes == 4 * N", *CPU)
        self.warplab("check", "two.cu", "--kernel=slow", "--require", "shared_bytes == 0", *CPU)

    def test_a_failure_names_only_the_term_that_is_false(self):
        for words, cause in [
            (["launches == 1 && (sectors < N / 8 && N > 1)"], "sectors < N / 8 is required, but "
             "sectors is 256 and N is 1024"),
            (["N < 0 && N < 1 || launches > 1"], "N < 0 && N < 1 || launches > 1 is required"),
            (["launches == 2", "--require", "N > 1"], "launches == 2 is required, but launches is 1"),
            (['limited_by == "CPU"'], "is required, but limited_by is "),
        ]:  # fmt: skip
            done = self.check("--csv", "-", "--require", *words, status=1)
            (row,) = parse_rows(done.stdout)
            self.assertEqual(row["status"], "wrong")
            self.assertIn(cause, row["message"])
            self.assertIn(cause, done.stderr)

    def test_a_condition_that_cannot_be_told_fails_nobody(self):
        for condition, cause in [
            ("bank_conflict == 0", "did you mean bank_conflicts"),
            ("sectors = 0", "compare with =="),
            ("(sectors > 0", "is not whole"),
            ("time_us < 9", "time_us is measured only on a GPU; the estimate is estimated_us"),
            ("tolerance < 1", "this run has no value for tolerance"),
        ]:
            done = self.check("--require", condition, status=2)
            self.assertIn(cause, done.stdout + done.stderr)


class Grade(Graded):
    def grade(self, *words, **options):
        rows = parse_rows(self.warplab("grade", *CPU, *words, **options).stdout)
        return {row["submission"]: row for row in rows}

    def test_each_submission_is_one_row(self):
        expected = {
            "good.cu": (PROGRAM, "pass", ""),
            '=1+1, "Zoë".cu': (CONFLICTS, "fail", "but bank_conflicts is 64"),
            "007/src/one thread.cu": (
                PROGRAM.replace("THREADS N", "THREADS 1"), "fail", "but sectors is 2048"),
            "host.cu": (ON_THE_HOST, "fail", "host.cu did not launch reverse"),
            "typo.cu": (PROGRAM + "oops", "fail", "compile-error: in/typo.cu:22"),
            "crash.cu": (ON_THE_HOST.replace("n() {", "n() {__builtin_trap();"), "fail", "crashed"),
            "hang.cu": (ON_THE_HOST.replace("n() {", "n() {for (volatile int i;; i = 0);"), "fail",
                        "timeout"),
            "empty.cu": ("", "fail", "reverse"),
            "essay/notes.txt": ("", "fail", "it has no .cu file"),
        }  # fmt: skip
        self.write({f"in/{name}": text for name, (text, _, _) in expected.items()})
        self.write({"in/._good.cu": "\0", "in/__MACOSX/good.cu": "", "in/late.zip": ""})
        words = ["--kernel", "reverse", "--require", TECHNIQUE, "--timeout", 1, "--csv", "out.csv"]
        done = self.warplab("grade", "in", *CPU, *words, status=1)
        self.assertIn("passed over late.zip\n", done.stderr)
        self.assertIn("1 pass, 8 fail, 0 not graded\n", done.stderr)
        text = (self.folder / "out.csv").read_text()
        rows = {row["submission"]: row for row in parse_rows(text)}
        self.assertEqual(len(rows), len(expected))
        for path, (_, verdict, cause) in expected.items():
            name = path.split("/")[0] + "/" * ("/" in path)
            row = rows["'" * name.startswith("=") + name]
            self.assertEqual(row["verdict"], verdict, row)
            self.assertIn(cause, row["cause"])
        good = ["good.cu", "pass", "", "0", "256", "1024", "100"]
        self.assertEqual(list(rows["good.cu"].values()), good)
        self.assertEqual(rows["007/"]["active_lanes_pct"], "3")

        again = self.warplab("grade", "in", *CPU, *words, status=2)
        self.assertIn("out.csv is there already", again.stderr)
        self.assertEqual((self.folder / "out.csv").read_text(), text)

    def test_the_answer_s_hash_fails_a_program_that_checks_nothing(self):
        lenient = PROGRAM.replace("N - 1 - i", "i").replace("x[0] != N - 1", "0")
        self.write({"in/good.cu": PROGRAM, "in/lenient.cu": lenient})
        (right,) = self.rows("run", "in/good.cu", *CPU)
        rows = self.grade("in", "--require", f'answer_hash == "{right["answer_hash"]}"', status=1)
        self.assertEqual([row["verdict"] for row in rows.values()], ["pass", "fail"])

    def test_a_broken_machine_fails_nobody(self):
        self.write({"in/good.cu": PROGRAM})
        for compiler in ["no-such-compiler", "g++ -nostdinc"]:
            rows = self.grade("in", env={"CXX": compiler}, status=2)
            self.assertEqual(rows["good.cu"]["verdict"], "not graded", rows)

    def test_a_wrong_command_fails_nobody(self):
        self.write({"in/good.cu": PROGRAM, "none/a.txt": ""})
        for words, cause in [
            ("in --kernel revers", "did you mean reverse"),
            ("in M=3", "unknown parameter 'M'"),
            ("in --require sector<1", "did you mean sectors"),
            ("gemv in", "good.cu"),
            ("none", "none has no .cu file"),
            ("nowhere", "cannot read nowhere"),
            ("", "grade takes one folder"),
        ]:
            self.assert_refused(f"grade --device cpu {words}", cause)
        self.assert_refused("check in", "warplab grade takes a folder")

    def test_kernel_files_meet_it_at_the_usual_size(self):
        (self.folder / "in").mkdir()
        self.warplab("fork", "gemv", "tree", "in/tree.cu")
        self.warplab("fork", "gemv", "thread-column", "in/column.cu")
        self.warplab("fork", "zdot", "atomic", "in/other.cu")
        (self.folder / "in/tree.cu").rename(self.folder / "in/tree, again.cu")
        condition = "sectors < 1.5 * ideal_sectors && rows > 10000"
        rows = self.grade("gemv", "in", "threads=64", "--require", condition, status=1)
        self.assertEqual(rows["tree, again.cu"]["verdict"], "pass", rows)
        self.assertEqual(rows["column.cu"]["verdict"], "fail")
        self.assertIn(f"but sectors is {rows['column.cu']['sectors']} ", rows["column.cu"]["cause"])
        self.assertIn("is not for gemv", rows["other.cu"]["cause"])


if __name__ == "__main__":
    unittest.main()
