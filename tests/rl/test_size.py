import os
import subprocess
import sys

import pytest

RUN = """
import re, sys, epcaw_sim
keys = {"robots.count": 256, "stock.products": 1000, "steps": 30}
env, team = epcaw_sim.parallel_env(sys.argv[1], overrides=keys), epcaw_sim.make_team("epcaw")
env.reset(seed=0)
while env.agents:
    env.step(env.actions_from(team))
# Not ru_maxrss, which starts from the peak of the process that started this one.
print(len(env.truth()), re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak from /proc.")
def test_256_robots_and_2000_items_fit_in_a_gigabyte(shared_data):
    def run(name):
        command = [sys.executable, "-c", RUN, os.fspath(shared_data / "maps" / name)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    run("warehouse_small.map")  # so that no compiling is measured
    items, kilobytes = map(int, run("warehouse_large.map"))
    assert items == 2000
    assert kilobytes * 1024 < 10**9
