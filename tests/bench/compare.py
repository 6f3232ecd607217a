"""Runs rt and its peers in turn, and prints each figure's median and spread with the ratio. scripts/bench calls it."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass

RT = "build/bin/rt"
BUILT = "build/tests/bench"
PYTHON = ".deps/peers/bin/python"
TUNERS = ".deps/tuners/bin/python"
FLOWER = ".deps/flower/bin/python"
FASHION = "/usr/share/datasets/fashion-mnist"
PEERS = "tests/bench/peers"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe"]


@dataclass
class Run:
    """A command that prints figures, as one JSON object or as lines of a name and a number."""

    who: str
    command: list[str]
    # Names the command's wall time as a figure, in place of what it prints, but for a score.
    timed_as: str = ""


def workload(*arguments: str, flags: tuple[str, ...] = ()) -> Run:
    return Run("rt", [RT, "submit", f"{BUILT}/workloads.so", "--num-cpus", "2", *flags, "--", *arguments])


def allreduces(members: int) -> list[Run]:
    arguments = [f"one_node_{members}", str(members)]
    return [
        Run("rt", [RT, "submit", f"{BUILT}/allreduce.so", "--", *arguments]),
        Run("PyTorch", ["env", "GLOO_SOCKET_IFNAME=lo", "/usr/bin/python3", f"{PEERS}/torch_allreduce.py", *arguments]),
        Run("Open MPI", [*MPIRUN, "-n", str(members), f"{BUILT}/mpi_allreduce", arguments[0]]),
    ]


def suites(scratch: str, table: list[str]) -> dict[str, list[Run]]:
    train = [RT, "train", table[0], "--label", table[1], "--models", "LightGBM", "--num-cpus", "2", "--out", f"{scratch}/model"]
    return {
        "local": [
            Run("rt", [RT, "bench", "--json", "--num-cpus", "2", "--seconds", "0.5"]),
            Run("Ray", [PYTHON, f"{PEERS}/ray_micro.py"]),
            Run("Ray C++", [f"{BUILT}/ray_micro/ray_micro"]),
            Run("Dask", [PYTHON, f"{PEERS}/dask_micro.py"]),
            Run("limit", [f"{BUILT}/machine_limits"]),
            Run("rt", [PYTHON, "tests/bench/idle_head.py"]),
        ],
        "across": [Run(who, ["tests/bench/two_hosts", name, scratch]) for who, name in
                   [("rt", "rt"), ("Ray", "ray"), ("limit", "tls")]],
        "stencil": [
            workload("stencil"),
            Run("Ray", [PYTHON, f"{PEERS}/ray_more.py", "stencil"]),
            Run("Open MPI", [*MPIRUN, "-n", "2", f"{BUILT}/mpi_stencil"]),
        ],
        "allreduce": allreduces(2) + allreduces(4)
        + [Run(who, ["tests/bench/two_hosts", name, scratch]) for who, name in
           [("rt", "rt-allreduce"), ("PyTorch", "torch"), ("Open MPI", "mpi")]],
        "load": [workload("load"), workload("overhead")],
        "growth": [workload("queued", str(10**power), flags=("--submit-budget", "16GiB")) for power in (5, 6, 7)]
        + [workload("wide")],
        "trials": [
            Run("rt", [RT, "submit", f"{BUILT}/trials.so", "--num-cpus", "2", "--", "empty", f"{scratch}/study"]),
            Run("Ray Tune", [TUNERS, f"{PEERS}/ray_tune.py"]),
            Run("Ray Tune reusing actors", [TUNERS, f"{PEERS}/ray_tune.py", "reuse"]),
        ],
        "searchers": [
            Run("rt", [f"{BUILT}/searchers"]),
            Run("random", [f"{BUILT}/searchers", "random"]),
            Run("Optuna", [TUNERS, f"{PEERS}/optuna_search.py"]),
            Run("Optuna multivariate", [TUNERS, f"{PEERS}/optuna_search.py", "multivariate"]),
        ],
        "halving": [Run("rt", [RT, "submit", f"{BUILT}/trials.so", "--num-cpus", "2", "--", "halving", *table[:2]])],
        "federated": [
            Run("rt", [RT, "federate", "examples/federated/logistic.yaml", "--data", FASHION, "--num-cpus", "2", "--json",
                       "--out", f"{scratch}/out"], "federate_s"),
            Run("Flower", [FLOWER, f"{PEERS}/flower_fashion.py"], "federate_s"),
            *(Run(f"PyTorch, threads: {n}", [FLOWER, f"{PEERS}/fashion_clients.py", n], "federate_s") for n in "12"),
        ],
        "reader": [Run("rt", [f"{BUILT}/read_table", table[0]])],
        "bagging": [
            Run("rt", train + [word for test in table[2:] for word in ("--test", test)], "bagging_s"),
            Run("plain loop", ["build/bin/plain_folds", *table], "bagging_s"),
        ],
    }


def figures_of(run: Run, scratch: str) -> dict[str, float]:
    environment = {name: value for name, value in os.environ.items() if name != "RT_ADDRESS"}
    environment |= {"RT_HOME": f"{scratch}/home", "PATH": f"{os.getcwd()}/.deps/peers/bin:{os.environ['PATH']}"}
    # A run that found these would resume, and do nothing.
    for kept in ("study", "out"):
        shutil.rmtree(f"{scratch}/{kept}", ignore_errors=True)
    start = time.perf_counter()
    command = ["tests/bench/offline", *run.command]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        sys.exit(f"error: {' '.join(run.command)} failed:\n{result.stdout}{result.stderr}")
    if run.timed_as:
        score = re.search(r'"score": ?([\d.]+)', result.stdout)
        return {run.timed_as: seconds} | ({"right_in_10000": 1e4 * float(score[1])} if score else {})
    if result.stdout.rstrip().endswith("}"):
        return dict(json.loads(result.stdout.splitlines()[-1]))
    lines = re.findall(r"^(\w+) ([-+.\de]+|nan)$", result.stdout, re.MULTILINE)
    return {name.replace("copy_warm_gib_s", "put_gib_per_s"): float(value) for name, value in lines}


def cell(values: list[float]) -> str:
    middle = statistics.median(values)
    text = f"{middle:,.0f}" if middle >= 100 else f"{middle:.3g}"
    return text + (f" ±{abs(50 * (max(values) - min(values)) / middle):.0f}%" if len(values) > 1 and middle else "")


def print_table(samples: dict[str, dict[str, list[float]]]) -> None:
    """The spread is half the range. A ratio above 1 is in rt's favour."""
    for name, by_whom in samples.items():
        ours = statistics.median(by_whom["rt"]) if "rt" in by_whom else 0
        parts = []
        for who, values in by_whom.items():
            theirs = statistics.median(values)
            better, worse = (ours, theirs) if name.endswith(("_per_s", "_in_10000")) else (theirs, ours)
            has_ratio = who != "rt" and better > 0 and worse > 0
            parts.append(f"{who} {cell(values)}" + (f" ({better / worse:.3g}x)" if has_ratio else ""))
        print(f"{name:<36}{' | '.join(parts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"{', '.join(suites('', ['', '']))} (default: all)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--table", nargs="+", metavar="TRAIN LABEL [TEST]", default=[".deps/adult/adult.data", "c15"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        known = suites(scratch, options.table)
        if unknown := set(options.suite) - set(known):
            parser.error(f"there is no suite {min(unknown)}")
        for name in options.suite or known:
            samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            for run in known[name] * options.rounds:
                for figure, value in figures_of(run, scratch).items():
                    samples[figure][run.who].append(value)
            print_table(samples)


if __name__ == "__main__":
    main()
