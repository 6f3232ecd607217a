"""Runs rt and a peer in turn, and prints both figures with the ratio. scripts/bench calls it."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

RT = "build/bin/rt"
BAGGING_ROUNDS = 3


def output_of(command: list[str], home: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "RT_ADDRESS"} | {"RT_HOME": home}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"error: {' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def seconds_of(command: list[str], home: str) -> float:
    start = time.perf_counter()
    output_of(command, home)
    return time.perf_counter() - start


def compare_with_ray(home: str) -> None:
    peer = ["tests/bench/offline", ".deps/ray/bin/python", "tests/bench/ray_micro.py"]
    ray = json.loads(output_of(peer, home).splitlines()[-1])
    rt = json.loads(output_of([RT, "bench", "--json", "--num-cpus", "2"], home))
    print(f"{'workload':<26}{'rt':>14}{'Ray':>12}{'rt better by':>14}")
    for name, ours in rt.items():
        better, worse = (ours, ray[name]) if name.endswith("_per_s") else (ray[name], ours)
        ratio = f"{better / worse:.1f}x" if worse > 0 else "-"
        print(f"{name:<26}{ours:>14.3f}{ray[name]:>12.2f}{ratio:>14}")


def compare_bagging(home: str, table: str = ".deps/adult/adult.data", label: str = "c15", test: str = "") -> None:
    plain = ["build/bin/plain_folds", table, label] + ([test] if test else [])
    bagged = [RT, "train", table, "--label", label, "--num-cpus", "2", "--out", f"{home}/model"]
    bagged += ["--test", test] if test else []
    rounds = [(seconds_of(bagged, home), seconds_of(plain, home)) for _ in range(BAGGING_ROUNDS)]
    for ours, loop in rounds:
        print(f"rt train on 2 CPUs {ours:.2f} s, plain loop {loop:.2f} s, ratio {ours / loop:.3f}")
    print(f"median ratio {statistics.median(ours / loop for ours, loop in rounds):.3f}")


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        if not arguments or arguments[0] == "ray":
            compare_with_ray(home)
        if not arguments or "bagging" in arguments:
            compare_bagging(home, *(arguments[arguments.index("bagging") + 1 :] if arguments else []))


if __name__ == "__main__":
    main(sys.argv[1:])
