"""Saved results through the program: --csv, --resume, --shard, show, compare and report."""

import csv
import html.parser
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import unittest
from xml.etree import ElementTree

from support.program import DEADLINE, ROOT, WARPLAB, ProgramTest, parse_rows

SAMPLE = ROOT / "tests" / "data" / "format-1.csv"
SMALL = ["gemv", "variant=tree", "rows=50", "cols=2", "--device=cpu"]
SVG = "{http://www.w3.org/2000/svg}"


def read(path):
    return parse_rows(path.read_bytes().decode())


def filled(rows):
    return [{name: value for name, value in row.items() if value} for row in rows]


def outcomes(rows):
    return [(row["request"], row["status"], row["result"]) for row in rows]


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        if self.tags:
            self.text[self.tags[-1]] = self.text.get(self.tags[-1], "") + data


class ResultsTest(ProgramTest):
    def write(self, name, rows, **dialect):
        with open(self.folder / name, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return name

    def shown(self, *words, **options):
        return self.warplab("show", *words, env={"LC_ALL": "C.UTF-8"}, **options).stdout

    def test_a_table_has_the_columns_that_are_chosen(self):
        def heading(text):
            return next(line for line in text.splitlines() if line.endswith("status")).split()

        ran = self.warplab("run", *SMALL, "--columns", "sectors,rows,result", "--csv", "r.csv").stdout
        self.assertEqual(heading(ran), ["variant", "estimate", "sectors", "rows", "result", "status"])
        row = read(self.folder / "r.csv")[0]
        self.assertEqual(ran.split()[-4:-1], [row["sectors"], "50", f"{float(row['result']):.10g}"])
        self.assertEqual(heading(self.shown("r.csv", "--columns=waves"))[2:], ["estimate", "waves", "status"])
        self.assertLess({"waves", "threads", "error"}, set(heading(self.shown("r.csv", "--columns=+waves"))))
        self.warplab("report", "r.csv", "--columns", "waves", "-o", "r.html")
        self.assertIn("estimatewavesstatus", Page((self.folder / "r.html").read_text()).text["th"].replace("\n", ""))
        for command in ("run gemv --device=cpu", "tune gemv --device=cpu", "show r.csv", "report r.csv -o r.html"):
            self.assert_refused(f"{command} --columns sectros", "sectors")
        self.assert_refused("show r.csv --columns ,", "from 1 to 24 columns")

    def test_a_sweep_over_levels_shows_the_result_and_its_convergence(self):
        words = ["romberg", "f=x*x", "a=0", "b=3", "panels=1", "levels=1,2", "variant=per-panel"]
        ran = self.warplab("run", *words, "--device=cpu", "--csv", "r.csv").stdout
        for text in (ran, self.shown("r.csv")):
            self.assertRegex(text, r"result +(truth|method)_error")
            self.assertRegex(text, r"(?s) 13\.5 .* 9 ")
        self.assertIn("result 9 at levels=2", self.shown("r.csv", "--plot"))

    # ---- The file ----

    def test_the_frozen_sample_opens_whole(self):
        sample = read(SAMPLE)
        self.assertEqual(len({row["status"] for row in sample}), 8)
        self.assertEqual(self.warplab("show", SAMPLE).stderr, "")
        self.assertEqual(filled(self.rows("show", SAMPLE)), filled(sample))
        # Its emulated rows have no estimate, and so no time to compare.
        timed = sum(row["status"] == "ok" and row["backend"] == "cuda" for row in sample)
        compared = self.warplab("compare", SAMPLE, SAMPLE).stdout
        self.assertRegex(compared, f"0 faster, 0 slower, {timed} within.* {10 - timed} not comparable")
        self.warplab("report", SAMPLE, "-o", "sample.html")

    def test_the_columns_of_format_1_are_still_written_and_described(self):
        frozen, written = set(read(SAMPLE)[0]), set()
        for name in self.warplab("list", "--names").stdout.split():
            written |= set(self.rows("run", name, "threads=0", "--device=cpu", status=1)[0])
        self.assertEqual(frozen - written, set())
        page = "".join((ROOT / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("csv", "experiments", "files"))
        results = list(read(SAMPLE)[0])
        results = set(results[results.index("status") :]) | (written - frozen)
        self.assertEqual({name for name in results if f"`{name}`" not in page}, set())

    def test_a_comma_a_quote_and_a_newline_survive_in_a_decimal_comma_locale(self):
        if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
            self.skipTest("needs the package locales")
        localedef = ["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de"]
        subprocess.run(localedef, check=True, timeout=DEADLINE)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de"}
        mark = subprocess.check_output(
            ["locale", "decimal_point"], env={**os.environ, **german}, timeout=DEADLINE
        )
        self.assertEqual(mark, b",\n")
        name = 'a, "b"\nä.txt'
        (self.folder / name).write_text("2 1 5 7 11 13.5")
        words = ["run", "jacobi", f"file={name}", "iterations=100", "--device=cpu", "--csv=r.csv"]
        self.warplab(*words, env=german)
        (row,) = read(self.folder / "r.csv")
        self.assertEqual(row["file"], name)
        self.assertAlmostEqual(float(row["result"]), 63.5 / 9, places=4)
        self.assertEqual(self.rows("show", "r.csv", env=german), [row])
        self.assertIn("has 1 of the 1", self.warplab(*words, "--resume", env=german).stderr)
        self.warplab("report", "r.csv", "-o", "r.svg", env=german)
        for box in ElementTree.parse(self.folder / "r.svg").iter(f"{SVG}rect"):
            float(box.get("x", 0))

    def test_a_spreadsheets_copy_gives_the_same_tables(self):
        def cell(name, value):
            number = re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", value) and name != "version"
            return f"{float(value):.15G}".replace(".", ",") if number else value

        rows = [{name.upper(): cell(name, row[name]) for name in sorted(row)} for row in read(SAMPLE)]
        for delimiter in ";\t,":
            path = self.folder / self.write("saved.csv", rows, delimiter=delimiter)
            path.write_bytes(b"\xef\xbb\xbfLab 3\r\n\r\n" + path.read_bytes() + b"\r\n\r\n")
            for experiment in ("gemv", "frames"):
                table = self.shown(SAMPLE, f"experiment={experiment}")
                self.assertEqual(self.shown(path, f"experiment={experiment}"), table)
            self.assertEqual(len(self.rows("show", SAMPLE, path)), len(rows))

    def test_a_damaged_kernel_cache_is_rebuilt(self):
        env = {"XDG_CACHE_HOME": str(self.folder)}
        first = self.rows("run", *SMALL, env=env)
        for damage in (lambda old: b"", lambda old: old[:999] + bytes(len(old) - 999)):
            entries = [path for path in (self.folder / "warplab").rglob("*") if path.is_file()]
            self.assertTrue(entries)
            for entry in entries:
                entry.write_bytes(damage(entry.read_bytes()))
            self.assertEqual(outcomes(self.rows("run", *SMALL, env=env)), outcomes(first))

    def test_a_full_disk_is_an_error_and_the_old_file_is_whole(self):
        # The limit is on every file, so this one is larger than a compiled kernel.
        path = self.folder / self.write("r.csv", self.rows("run", *SMALL) * 3000)
        before = path.read_bytes()
        (self.folder / "r.html").write_text("old")

        def fill_disk(size):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        for words, size in [
            (["run", *SMALL, "seed=2,3", "--csv", path], len(before) + 20),
            (["show", SAMPLE, "experiment=zdot", "--csv", path], 1000),
            (["report", SAMPLE, "-o", "r.html"], 1000),
        ]:
            done = self.warplab(*words, status=2, preexec_fn=lambda size=size: fill_disk(size))
            self.assertRegex(done.stderr, r"cannot write .*r\.(csv|html)")
        self.assertEqual((path.read_bytes(), (self.folder / "r.html").read_text()), (before, "old"))
        self.assertEqual(sorted(os.listdir(self.folder)), ["r.csv", "r.html"])

    def test_resume_runs_the_row_that_was_cut_and_what_another_device_ran(self):
        rows = self.rows("run", *SMALL, "seed=1:3")
        rows[0]["device"] = "another"
        path = self.folder / self.write("r.csv", rows)
        path.write_bytes(path.read_bytes()[:-40])
        self.assertIn("r.csv:4: the last line is cut short", self.warplab("show", "r.csv").stderr)
        self.warplab("run", *SMALL, "seed=1:4", "--csv", path, "--resume")
        self.assertEqual([row["seed"] for row in read(path)], ["1", "2", "1", "3", "4"])

    def test_the_parts_of_the_slurm_example_merge_into_the_whole_sweep(self):
        sweep = [*SMALL, "seed=1:6", "threads=32,2000"]
        for part in [*range(1, 12), 1]:
            env = {"WARPLAB": WARPLAB, "SLURM_ARRAY_TASK_ID": str(part), "SLURM_ARRAY_TASK_COUNT": "11"}
            subprocess.run(
                [ROOT / "examples" / "slurm" / "sweep.sbatch", *sweep],
                cwd=self.folder,
                env={**os.environ, **env},
                capture_output=True,
                check=False,
                timeout=DEADLINE,
            )
        parts = sorted(self.folder.glob("parts/*.csv"))
        for _ in range(2):
            self.warplab("show", *parts, "--csv", "all.csv")
        whole = self.rows("run", *sweep, status=1)
        self.assertEqual(outcomes(read(self.folder / "all.csv")), outcomes(whole))

    # ---- show ----

    def test_show_filters_and_sorts(self):
        words = ["show", "-", "experiment=gemv", "rows=50,11948", "status=ok", "--sort=time_us"]
        rows = self.rows(*words, input=SAMPLE.read_text(encoding="utf-8"))
        self.assertEqual([row["variant"] for row in rows], ["tuned", "texture", "cublas", "tuned"])
        tables = self.shown(SAMPLE)
        self.assertRegex(tables, r"(?m)^10 runs of gemv.*\n # variant")
        self.assertRegex(tables, r"(?m)^1 run of vector-add n=100, emulated$")
        self.assertRegex(tables, r"tuned .* H100 +2\.17 µs .* ok best")

    def test_every_kind_of_plot_names_a_recording_in_text_and_in_svg(self):
        for name, kind in [
            ("gemv-threads", "lines"),
            ("gemv-rows", "heat"),
            ("gemv-ladder", "ladder"),
            ("gemv-rows", "roofline"),
            ("romberg-ladder", "timeline"),
        ]:
            words = ["--recorded", name, "--kind", kind]
            plain = self.warplab("show", *words, env={"LC_ALL": "C", "COLUMNS": "80"}).stdout
            self.assertRegex(plain, r"^.*recorded on .*H100")
            self.assertTrue(plain.isascii() and max(map(len, plain.splitlines())) <= 80, plain)
            self.warplab("report", *words, "-o", "plot.svg")
            self.assertNotIn("var(", (self.folder / "plot.svg").read_text())  # black in librsvg
            texts = [text.text or "" for text in ElementTree.parse(self.folder / "plot.svg").iter()]
            self.assertTrue(any(text.startswith("recorded on") for text in texts), kind)
        for line in self.shown("--recorded").splitlines():
            self.assertRegex(line, r"^\S+ +\d+ runs? recorded on ")

    def test_mistakes_get_a_sentence(self):
        (self.folder / "marks.csv").write_text("name,mark\n")
        shutil.copy(SAMPLE, self.folder / "r.csv")
        for words, cause in {
            "show": "name a result file",
            "show absent.csv": "cannot read absent.csv",
            "show marks.csv": "not a warplab result file",
            "show r.csv --csv marks.csv": "left alone",
            "show r.csv thread=1": "did you mean threads?",
            "show r.csv threads=7": "no run has threads=7",
            "show r.csv --kind hest": "did you mean heat?",
            "show r.csv --log z": "x, y, xy or none",
            "show --recorded gemv-lader": "did you mean gemv-ladder?",
            "compare r.csv": "OLD.csv and NEW.csv",
            "compare r.csv r.csv --threshold much": "percentage",
            "report r.csv -o r.pdf": ".html or .svg",
            "report r.csv experiment=zdot --kind heat -o r.html": "two parameters",
        }.items():
            self.assert_refused(words, cause)
        self.assertEqual(sorted(os.listdir(self.folder)), ["marks.csv", "r.csv"])

    # ---- compare ----

    def test_compare_gives_verdicts_and_a_status_for_scripts(self):
        old = [row for row in read(SAMPLE) if row["backend"] == "cuda"][:4]
        new = [
            {**row, "time_us": float(row["time_us"]) * factor}
            for row, factor in zip(old, (0.5, 1.01, 1.5))
        ]
        files = self.write("old.csv", old), self.write("new.csv", new)
        text = self.warplab("compare", *files).stdout
        for line in (r"texture .* -50\.0% .* faster", r"tuned .* within noise", r"cublas .* slower"):
            self.assertRegex(text, line)
        self.assertTrue(text.endswith("1 faster, 1 slower, 1 within noise, 1 only old\n"))
        self.warplab("compare", *files, "--strict", status=1)
        self.warplab("compare", *files, "--strict", "--threshold=60")
        self.warplab("compare", *files, "--strict", "variant=texture,tuned")

    # ---- report ----

    def test_a_reports_commands_repeat_its_runs(self):
        words = ["romberg", "variant=shuffle", "f=-pow(x, 2)", "levels=2:5", "panels=2", "--device=cpu"]
        self.warplab("run", *words, "--csv", "r.csv")
        self.warplab("report", "r.csv", "-o", "r.html")
        page = Page((self.folder / "r.html").read_text())
        self.assertIn("time by levels", page.text["text"])
        self.assertIn("were not measured", page.text["p"])
        commands = [shlex.split(line) for line in page.text["pre"].strip().splitlines()]
        again = [self.rows(*command[1:])[0] for command in commands]
        self.assertEqual(outcomes(again), outcomes(read(self.folder / "r.csv")))

    def test_text_from_a_file_stays_text(self):
        text = "</title></pre><img src=x>&amp;\"' $(touch ran) `touch ran`; \x1b[2J"
        rows = [row for row in read(SAMPLE) if row["status"] == "ok"]
        for row in rows:
            row.update(variant=text, device=text, message=text, driver=text, source=text)
            row.update(folder=text, request=f"{row['experiment']} file={shlex.quote(text)}")
            row["timeline"] = "<b>:<i>:0:1 cpu:&:0:2"
        self.write("r.csv", rows)
        for words in (["show"], ["show", "--plot"], ["compare", "r.csv"]):
            done = self.warplab(*words, "r.csv")
            self.assertNotIn("\x1b", done.stdout + done.stderr)
        for kind in ("ladder", "roofline", "timeline"):
            self.warplab("report", "r.csv", "--kind", kind, "--title", text, "-o", "r.svg")
            tags = {element.tag for element in ElementTree.parse(self.folder / "r.svg").iter()}
            self.assertLessEqual(tags, {SVG + tag for tag in "svg title style g rect path text".split()})
        self.warplab("report", "r.csv", "--title", text, "-o", "r.html")
        page = Page((self.folder / "r.html").read_text())
        printable = text.replace("\x1b", "\ufffd")
        self.assertEqual(page.text["h1"], printable)
        self.assertFalse({"img", "b", "i", "script", "link"} & set(page.tags))
        self.assertFalse({"src", "href"} & page.attributes)
        script = 'warplab() { printf "%s\\n" "$@"; }\n' + page.text["pre"]
        words = subprocess.check_output(
            ["sh", "-c", script], cwd=self.folder, encoding="utf-8", timeout=DEADLINE
        )
        self.assertIn(f"run\ngemv\nfile={printable}\n--load\n{printable}\n", words)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
