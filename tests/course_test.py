"""The programs, lessons and exercises of examples/course.

A lesson's "// claim:" lines must hold on the estimates, and on the times in tests/course/h100.csv.
After changing a program or a lesson's runs, take those again with scripts/measure-course.
To save time, `check` traces only a small sample and one exercise is run, unless
WARPLAB_TEST_COURSE=all.
"""

import csv
import functools
import os
import re
import shlex
import subprocess
import unittest

from support.course import COURSE, MEASURED, ROOT, case_of, lesson_cases, steps_of
from support.program import DEADLINE, WARPLAB, ProgramTest, parse_rows
from support.tmux import Terminal

CPU = ["--device", "cpu"]
TOPICS = sorted(path.stem for path in COURSE.glob("*.cu"))
EVERYTHING = os.environ.get("WARPLAB_TEST_COURSE") == "all"
IN_FULL = TOPICS if EVERYTHING else ["transpose"]
BRIEF = {} if EVERYTHING else {"WARPLAB_CHECK_STEPS": "1e6"}


@functools.lru_cache(maxsize=None)
def checked(case):
    """The rows of a case that passes `check`, by variant."""
    topic, *settings = str(case).replace(".cu", "").split()
    done = subprocess.run(
        [WARPLAB, "check", topic, "variant=all", *settings, *CPU, "--csv", "-"],
        env={**os.environ, **BRIEF},
        capture_output=True,
        text=True,
        timeout=DEADLINE,
    )
    assert done.returncode == 0, done.stderr
    return {row["variant"]: row for row in parse_rows(done.stdout)}


@functools.lru_cache(maxsize=None)
def measurements():
    with MEASURED.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {(row["case"], row["variant"], row["column"]): float(row["value"]) for row in rows}


def words_of_claims(program, on_card):
    def count(column, variant, **settings):
        case = case_of(program, {name: str(value) for name, value in settings.items()})
        if on_card and column.endswith("_us"):
            return measurements()[str(case), variant, column]
        estimates = {"time_us": "estimated_us", "total_us": "estimated_total_us"}
        return float(checked(case)[variant][estimates.get(column, column)])

    return {
        "count": count,
        "us": functools.partial(count, "time_us"),
        "total": functools.partial(count, "total_us", "program"),
    }


class Lessons(ProgramTest):
    def hold_claims(self, on_card):
        for topic in TOPICS:
            steps = steps_of(COURSE / f"{topic}.lesson")
            self.assertTrue(any(step.claims for step in steps), topic)
            for step in steps:
                for claim in step.claims:
                    with self.subTest(topic=topic, step=step.title):
                        self.assertTrue(eval(claim, words_of_claims(step.program, on_card)), claim)

    def test_the_claims_hold_on_an_h100(self):
        self.assertEqual({case for case, _, _ in measurements()}, set(map(str, lesson_cases())))
        self.hold_claims(on_card=True)

    def test_the_programs_pass_check_and_the_claims_hold_on_the_estimates(self):
        self.hold_claims(on_card=False)

    def test_each_marked_line_is_in_the_program(self):
        for topic in TOPICS:
            lesson = (COURSE / f"{topic}.lesson").read_text()
            lines = (COURSE / f"{topic}.cu").read_text().splitlines()
            code = [line for line in lines if not line.lstrip().startswith("//")]
            marks = re.findall(r"(?m)^> view \w+ line=(.*)", lesson)
            self.assertTrue(marks, topic)
            for mark in marks:
                self.assertTrue(any(mark.strip("'") in line for line in code), (topic, mark))

    def test_the_command_that_repeats_a_run_names_the_topic(self):
        shown = self.warplab("run", "transpose", "N=64", "PAD=0,1", *CPU).stdout
        self.assertIn("warplab run transpose N=64", shown)

    def test_all_are_listed(self):
        for command in ["list", "lesson"]:
            lines = self.warplab(command).stdout.splitlines()
            self.assertLessEqual(set(TOPICS), {line.split()[0] for line in lines if line})


class Exercises(ProgramTest):
    def test_each_is_its_program_with_blanks(self):
        self.assertEqual(sorted(path.stem for path in COURSE.glob("exercises/*.cu")), TOPICS)
        subprocess.run([ROOT / "scripts/make-exercises", "--check"], check=True, timeout=DEADLINE)

    def test_its_own_command_fails_it_blank_and_passes_it_filled_in(self):
        for topic in IN_FULL:
            with self.subTest(topic):
                mine = self.folder / f"my {topic}.cu"
                self.warplab("new", "--exercise", topic, mine.name)
                command = re.search(r"(?ms)^warplab (check.*?)^\*/", mine.read_text())[1]
                words = [*shlex.split(command.replace("\\\n", "")), *CPU]
                blank = self.warplab(*words, status=1)
                self.assertIn(" WRONG", blank.stdout + blank.stderr)
                mine.write_text((COURSE / f"{topic}.cu").read_text())
                self.assertIn("the requirement is met", self.warplab(*words).stdout)

    def test_no_file_is_overwritten(self):
        self.warplab("new", "--copy", "scan", "mine.cu")
        self.assert_refused("new --exercise scan mine.cu", "mine.cu")
        self.assertEqual((self.folder / "mine.cu").read_text(), (COURSE / "scan.cu").read_text())
        self.assert_refused("new --exercise scam", "did you mean scan")


class Console(ProgramTest):
    def test_the_first_screen_leads_to_a_lesson_and_its_exercise(self):
        with Terminal([WARPLAB, *CPU], self.folder) as t:
            t.wait("New to CUDA\\? K opens the course")
            t.press("K", "Enter", "Enter")
            t.wait("1/6  A thread for each element")
            t.press("E")
            t.wait("> my-vector-add.cu")
            t.press("Escape")
            t.until(lambda screen: "my-vector-add" not in screen, "the lesson")
            t.press("K", "Down", "Down", "Enter", "Enter")
            t.wait("Exercise: write")
            t.press("q")
            self.assertEqual(t.exit_status(), 0)
        exercise = (COURSE / "exercises/vector-add.cu").read_text()
        self.assertEqual((self.folder / "vector-add.cu").read_text(), exercise)

    def test_a_program_of_the_course_goes_by_its_name(self):
        with Terminal([WARPLAB, "transpose", "N=64", *CPU], self.folder) as t:
            t.idle("run 1, program")
            t.press("v", "v")
            t.wait("─ transpose.cu ─┘")
            t.press("w")
            t.wait("─ transpose.cu, traced")


if __name__ == "__main__":
    unittest.main()
