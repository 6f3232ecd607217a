"""Starts a head with its dashboard, and prints what all its processes cost while it has no job."""

import json
import subprocess
import time

import psutil

RT = "build/bin/rt"
SECONDS = 10


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """From the processes' own clocks, since the counts in /proc move in steps of 10 ms."""
    return sum(time.clock_gettime((~process.pid << 3) | 2) for process in processes)


def main() -> None:
    with subprocess.Popen([RT, "start", "--head", "--port", "0", "--block"], stdout=subprocess.DEVNULL) as head:
        time.sleep(3)
        processes = [psutil.Process(head.pid), *psutil.Process(head.pid).children(recursive=True)]
        before = cpu_seconds(processes)
        time.sleep(SECONDS)
        percent = 100 * (cpu_seconds(processes) - before) / SECONDS
        mib = sum(process.memory_full_info().pss for process in processes) / 2**20
        head.terminate()
    print(json.dumps({"idle_head_cpu_percent": percent, "idle_head_pss_mib": mib}))


if __name__ == "__main__":
    main()
