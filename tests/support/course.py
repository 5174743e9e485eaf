"""Reads the lessons of examples/course: the runs of each step, and what it claims of them."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
COURSE = ROOT / "examples/course"
MEASURED = ROOT / "tests/course/h100.csv"


class Case(NamedTuple):
    """A program, and the constants that differ from its own."""

    program: str
    settings: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return " ".join([self.program, *(f"{name}={value}" for name, value in self.settings)])


class Step(NamedTuple):
    program: str
    title: str
    settings: dict[str, str]
    sweep: dict[str, list[str]]  # only lists are read, not ranges
    claims: list[str]  # its "// claim:" lines, which are Python

    def runs(self) -> list[dict[str, str]]:
        values = itertools.product(*self.sweep.values())
        return [{"variant": "program", **self.settings, **dict(zip(self.sweep, v))} for v in values]


def case_of(program: str, settings: dict[str, str]) -> Case:
    own = dict(re.findall(r"(?m)^#define (\w+) (\S+)", (COURSE / program).read_text()))
    changed = [(n, v) for n, v in settings.items() if n != "variant" and v != own[n]]
    return Case(program, tuple(sorted(changed)))


def steps_of(lesson: Path) -> list[Step]:
    steps, settings = [], {}
    for text in re.split(r"(?m)^## ", lesson.read_text())[1:]:

        def words(directive: str) -> dict[str, str]:
            lines = re.findall(rf"(?m)^> {directive} (.*)", text)
            return dict(word.split("=") for word in " ".join(lines).split())

        settings = {**settings, **words("set")}
        sweep = {name: values.split(",") for name, values in words("sweep").items()}
        claims = re.findall(r"(?m)^// claim: (.*)", text)
        steps.append(Step(lesson.stem + ".cu", text.splitlines()[0], settings, sweep, claims))
    return steps


def lesson_cases() -> list[Case]:
    steps = [step for lesson in sorted(COURSE.glob("*.lesson")) for step in steps_of(lesson)]
    return list(dict.fromkeys(case_of(s.program, run) for s in steps for run in s.runs()))
