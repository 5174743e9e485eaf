"""The scripts around the build: finding CUDA in small fake toolkits, imports and counting tests."""

import json
import os
import shlex
import shutil
import subprocess
import unittest

from support.program import DEADLINE, ROOT, ProgramTest

HEADERS = ["cuda.h", "cudaTypedefs.h", "nvrtc.h", "cublas_v2.h", "crt/host_defines.h"]


class BuildTest(ProgramTest):
    def call(self, *words, status=0, **env):
        unset = dict.fromkeys(["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"], "")
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        env = {**os.environ, **unset, "PATH": path, **env}
        options = {"capture_output": True, "text": True, "timeout": DEADLINE}
        done = subprocess.run(words, cwd=self.folder, env=env, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def program(self, name, script):
        self.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def headers(self, folder, version=12040):
        for header in HEADERS:
            self.write(f"{folder}/{header}", f"#define CUDA_VERSION {version}\n")
        return self.folder / folder

    def find(self, *words, **env):
        done = self.call(ROOT / "scripts/find-cuda", *words, **env)
        return done.stdout.strip(), done.stderr

    def compile_command(self, source):
        commands = json.loads((self.folder / "build/compile_commands.json").read_text())
        return next((c["command"] for c in commands if c["file"].endswith(source)), "")

    def test_the_chosen_toolkit_wins_in_either_layout(self):
        given, home = self.headers("given"), self.headers("my home/include")
        conda = self.headers("conda/targets/x86_64-linux/include")
        self.program("conda/bin/nvcc", "")
        (self.folder / "bin").symlink_to("conda/bin")
        self.assertEqual(self.find(given, CUDA_HOME=home.parent), (str(given), ""))
        self.assertEqual(self.find(CUDA_HOME=home.parent), (str(home), ""))
        self.assertEqual(self.find(), (str(conda.resolve()), ""))

    def test_an_old_or_partial_toolkit_is_named_and_passed_over(self):
        old, new = self.headers("old/include", 11050), self.headers("new/include")
        found, said = self.find(CUDA_HOME=old.parent, CUDA_PATH=new.parent)
        self.assertEqual(found, str(new))
        self.assertIn(f"{old} are of CUDA 11.5", said)
        (new / "nvrtc.h").unlink()
        for folder, cause in [(new, "lacks nvrtc.h"), ("nowhere", "no cuda.h in nowhere")]:
            found, said = self.find(folder)
            self.assertEqual(found, "")
            self.assertIn(cause, said)

    def test_old_headers_leave_the_emulator_and_a_sentence(self):
        option = f"-Dtoolkit_include={self.headers('old', 11080)}"
        said = self.call("meson", "setup", "build", ROOT, "-Dtests=disabled", option).stdout
        self.assertRegex(said, r"CUDA 11\.8, and 12\.0 or newer is needed.\n.*only its emulator")
        self.assertTrue(self.compile_command("cuda/absent.c"))
        self.assertFalse(self.compile_command("cuda/driver.c"))

    def test_run_takes_a_later_toolkit_before_a_stray_header(self):
        for entry in ROOT.iterdir():
            if not entry.name.startswith(("build", "scripts", ".")):
                (self.folder / entry.name).symlink_to(entry)
        shutil.copytree(ROOT / "scripts", self.folder / "scripts")
        self.program("scripts/setup", "")
        self.program("bin/ninja", f'[ "$3" = warplab ] || exec {shutil.which("ninja")} "$@"')
        self.program("build/warplab", "echo started")
        home = self.folder / "later"
        self.assertIn("Building", self.call("scripts/run", CUDA_HOME=home).stderr)
        again = self.call("scripts/run", CUDA_HOME=home)
        self.assertEqual((again.stdout, again.stderr), ("started\n", ""))
        later = self.headers("later/targets/x86_64-linux/include")
        self.call("scripts/run", CUDA_HOME=home)
        # The compiler searches C_INCLUDE_PATH where it does /usr/include.
        words = shlex.split(self.compile_command("cuda/driver.c"))
        words = [*words[: words.index("-MD")], "-M", self.write("probe.c", "#include <cuda.h>\n")]
        included = self.call(*words, C_INCLUDE_PATH=self.headers("stray")).stdout
        self.assertIn(f"{later}/cuda.h", included)

    def test_another_system_is_refused_at_once(self):
        self.program("bin/uname", "echo Darwin")
        self.assertIn("only on Linux", self.call(ROOT / "scripts/run", status=2).stderr)

    def test_imports_go_one_way(self):
        for folder in ["kernels", "views", "export", "tui", "cli"]:
            (self.folder / folder).mkdir()
        self.write("lab/worker/worker.c", '#include "lab/engine/engine.h"\n')
        self.write("lab/base/text.c", '#include "lab/warplab.h"\n#include <sys/wait.h>\n')
        self.call(ROOT / "scripts/check-imports", ".")
        wrong = {
            "lab/worker/client.c": '"lab/engine/engine.h"',
            "lab/emulator/trace/flow.c": "<lab/cuda/gpu.h>",
            "lab/model/rows.h": '"../engine/run.h"',
            "lab/engine/run.c": '"views/table.h"',
            "lab/attic/new.c": '"lab/base/text.h"',
            "tui/keys.c": '"lab/registry/registry.h"',
        }
        for name, header in wrong.items():
            self.write(name, f"#include {header}\n")
        said = self.call(ROOT / "scripts/check-imports", ".", status=1).stderr
        self.assertEqual({line.split(":")[0] for line in said.splitlines()}, set(wrong))

    def test_skipped_cases_are_not_counted_as_passed(self):
        def count(*outputs, status=0):
            suites = [{"name": "a", "result": "OK", "stdout": output} for output in outputs]
            log = self.write("log", "\n".join(map(json.dumps, suites)))
            return self.call(ROOT / "scripts/count-tests", log, status=status).stdout.splitlines()[-1]

        python = "Ran 15 tests in 0.1s\n\nOK (skipped=14)\n"
        c = "[  PASSED  ] 3 test(s).\n[  SKIPPED ] 1 test(s), listed below:\n[  SKIPPED ] one\n"
        self.assertEqual(count(python, c), "4 passed, 0 failed, 15 skipped")
        self.assertEqual(count(c, "", status=1), "3 passed, 1 failed, 1 skipped")


if __name__ == "__main__":
    unittest.main()
