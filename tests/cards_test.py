"""Other cards, systems and toolkits, as the stand-ins pose as them."""

import shutil
import unittest
from pathlib import Path

from support.program import BUILD
from support.stand_in import StandInTest, uses_managed

GEMV = ["run", "gemv", "variant=tree", "rows=100", "cols=3", "--device", "cuda"]
WSL2 = {"STAND_IN_CONCURRENT": "0", "STAND_IN_WATCHDOG": "1"}
JETSON = {"STAND_IN_CONCURRENT": "0", "STAND_IN_INTEGRATED": "1"}


class CardsTest(StandInTest):
    def nvrtc_12(self, folder):
        """The environment for a toolkit that has the stand-in NVRTC in `folder`."""
        library = self.folder / "toolkit" / folder / "libnvrtc.so.12"
        library.parent.mkdir(parents=True)
        shutil.copy(BUILD / "tests/stand-in/libfake-nvrtc.so", library)
        return {
            "CUDA_HOME": str(self.folder / "toolkit"),
            "STAND_IN_VERSION": "12080",
            "XDG_CACHE_HOME": str(self.folder / "cache"),
        }

    def test_devices_names_shared_memory_and_a_watchdog(self):
        for env, shared, watchdog in [({}, False, False), (WSL2, False, True), (JETSON, True, False)]:
            listed = " ".join(self.warplab("devices", env=env).stdout.split())
            self.assertIn("Stand-in large", listed)
            self.assertEqual("shared with the CPU" in listed, shared)
            self.assertEqual("watchdog" in listed, watchdog)

    def test_a_watchdog_is_named_and_the_next_run_is_normal(self):
        # The stand-in's error lasts as long as its process, so the second row has a new worker.
        killed, after = self.rows(*GEMV, "threads=224,256", env=WSL2, status=1)
        self.assertEqual((killed["status"], after["status"]), ("fault", "ok"))
        self.assertIn("the display's watchdog", killed["message"])
        self.assertNotIn("crash", killed["message"])

    @uses_managed
    def test_managed_memory_without_concurrent_access(self):
        for env in (WSL2, JETSON):
            rows = self.rows(*GEMV, "memory=managed,prefetched", env=env, status=1)
            self.assertEqual([row["status"] for row in rows], ["ok", "unavailable"])

    def test_an_integrated_card_has_no_host_link(self):
        words = [*GEMV[:3], "rows=1000,30000", "cols=100", "memory=zero-copy", "--device=cuda"]
        for env, has_link in [({}, True), (JETSON, False)]:
            rows = self.rows(*words, env=env)
            said = " ".join(row["message"] + row["diagnosis"] for row in rows)
            self.assertEqual("link" in said, has_link, said)
            self.assertEqual("the system's memory" in said, not has_link, said)

    def test_clusters_need_nvrtc_12_1(self):
        env = {**self.nvrtc_12("lib64"), "STAND_IN_HOPPER": "1"}
        for minor, source in [("0", "jacobi/resident.cu"), ("1", "jacobi/cluster.cu")]:
            words = ["run", "jacobi", "n=512", "iterations=100", "--device=cuda"]
            (row,) = self.rows(*words, env={**env, "STAND_IN_NVRTC_MINOR": minor}, status=1)
            self.assertEqual((row["driver"], row["source"]), (f"CUDA 12.8 NVRTC 12.{minor}", source))

    def test_nvrtc_and_its_headers_are_found_in_condas_layout(self):
        env = self.nvrtc_12("targets/x86_64-linux/lib")
        target = (self.folder / "toolkit/targets/x86_64-linux").resolve()
        for linked in (False, True):
            if linked:
                (self.folder / "toolkit/lib").mkdir()
                (self.folder / "toolkit/lib/libnvrtc.so.12").symlink_to(target / "lib/libnvrtc.so.12")
                shutil.rmtree(self.folder / "cache")
            self.warplab(*GEMV, env=env, status=1)
            searched = [Path(call[2:]).resolve() for call in self.calls() if call.startswith("-I")]
            self.assertEqual(searched[0], target / "include")


if __name__ == "__main__":
    unittest.main()
