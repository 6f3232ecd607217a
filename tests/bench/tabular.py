"""Compares `rt train` with AutoGluon, at eight folds and with the same models. `scripts/bench tabular` calls it."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

RT = "build/bin/rt"
AUTOGLUON = [".deps/autogluon/bin/python", "tests/bench/peers/autogluon_bag.py"]
RESULTS = Path("build/tabular-results")
MODELS = "KNN,GBM,XGB,RF,XT,NN_TORCH,FASTAI"
SIDES = ("AutoGluon", "rt")
ERRORS = ("rmse", "mae", "log_loss")
SAMPLE_SECONDS = 0.5
# Without stored bytecode, each of Ray's workers would compile pandas and torch anew.
UNSET = ("RT_ADDRESS", "PYTHONDONTWRITEBYTECODE")

Result = dict[str, Any]


def tree_pss(pid: int) -> int:
    """The bytes that a process and its descendants hold, with each shared page counted once."""
    total = 0
    # Any of them may end while it is read.
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        total += sum(1024 * int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                children = Path(f"/proc/{pid}/task/{thread}/children").read_text().split()
                total += sum(tree_pss(int(child)) for child in children)
    return total


def run(command: list[str], scratch: str) -> tuple[str, float, int]:
    """Gives its output, its wall time, and the peak memory of all that it started."""
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    samples = [0]
    done = threading.Event()
    start = time.perf_counter()
    process = subprocess.Popen(["tests/bench/offline", *command], env=environment | {"RT_HOME": f"{scratch}/home"},
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(tree_pss(process.pid))

    threading.Thread(target=sample, daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode != 0:
        sys.exit(f"error: {' '.join(command)} failed:\n{errors}")
    return output, seconds, max(samples)


def measure(side: str, train: str, test: str, options: argparse.Namespace, predictions: int = 0) -> Result:
    """rt's time includes scoring every model on the test rows. AutoGluon does that afterwards, untimed."""
    with tempfile.TemporaryDirectory() as scratch:
        model = f"{scratch}/model"
        flags = ["--label", options.label, "--models", options.models]
        if side == "rt":
            output, seconds, memory = run(
                [RT, "train", train, *flags, "--test", test, "--num-cpus", str(options.cpus), "--out", model, "--json"],
                scratch)
        else:
            _, seconds, memory = run([*AUTOGLUON, "fit", model, train, *flags, "--cpus", str(options.cpus)], scratch)
            output = run([*AUTOGLUON, "score", model, test], scratch)[0]
        predict = [*([RT] if side == "rt" else AUTOGLUON), "predict", model, test]
        times = [run(predict, scratch)[1] for _ in range(predictions)]
        board = json.loads(output.splitlines()[-1] if side != "rt" else output)
        return {"metric": board["metric"], "scores": {row["model"]: row["score_test"] for row in board["leaderboard"]},
                "train_s": seconds, "memory_mb": memory / 1e6, "predict_s": statistics.median(times or [0]),
                "disk_mb": sum(file.stat().st_size for file in Path(model).rglob("*") if file.is_file()) / 1e6}


def print_scores(theirs: list[Result], ours: list[Result]) -> None:
    """The mean over the splits. A positive difference is in rt's favour."""
    metric = theirs[0]["metric"]
    print(f"{'test ' + metric:<20}{'AutoGluon':>12}{'rt':>12}{'difference':>12}")
    for model in sorted(theirs[0]["scores"].keys() | ours[0]["scores"].keys()):
        scores = [[result["scores"].get(model) for result in side] for side in (theirs, ours)]
        if any(None in side for side in scores):
            print(f"{model:<20}  has no score from {SIDES[0] if None in scores[0] else SIDES[1]}")
            continue
        their, our = map(statistics.mean, scores)
        gain = their - our if metric in ERRORS else our - their
        print(f"{model:<20}{their:>12.4f}{our:>12.4f}{gain:>+12.4f}{gain / their:>+9.2%}")


def speed(options: argparse.Namespace) -> None:
    """Each side's result is kept, so that the two may be run by separate commands."""
    inputs = [options.train, options.label, options.test, options.models, options.cpus]
    RESULTS.mkdir(exist_ok=True)
    files = {side: RESULTS / f"{side}.json" for side in SIDES}
    for side in [options.only] if options.only else SIDES:
        result = measure(side, options.train, options.test, options, predictions=3)
        files[side].write_text(json.dumps(result | {"inputs": inputs}, indent=2))
    results = [json.loads(file.read_text()) for file in files.values() if file.exists()]
    if [result["inputs"] for result in results] != [inputs, inputs]:
        print(files[options.only].read_text())
        return
    theirs, ours = results
    print(f"{'':<20}{'AutoGluon':>12}{'rt':>12}{'ratio':>12}")
    for figure in ("train_s", "memory_mb", "disk_mb", "predict_s"):
        ratio = f"{theirs[figure] / ours[figure]:.1f}x" if ours[figure] else "-"
        print(f"{figure:<20}{theirs[figure]:>12.2f}{ours[figure]:>12.2f}{ratio:>12}")
    print_scores([theirs], [ours])


def splits(options: argparse.Namespace, folder: str) -> Iterator[tuple[str, str]]:
    """Split k holds out the rows whose index leaves k when divided by 5, from 4 down. Both sides read plain CSV."""
    with open(options.table, newline="") as file:
        rows = [row for row in csv.reader(file, delimiter=options.delimiter) if row]
    header = [f"c{index + 1}" for index in range(len(rows[0]))] if options.no_header else rows.pop(0)
    kept = [index for index, name in enumerate(header) if name not in options.drop]
    for held in range(4, 4 - options.splits, -1):
        for name, is_test in (("train", False), ("test", True)):
            chosen = [header] + [row for index, row in enumerate(rows) if (index % 5 == held) == is_test]
            with open(f"{folder}/{name}.csv", "w", newline="") as file:
                csv.writer(file).writerows([row[index] for index in kept] for row in chosen)
        yield f"{folder}/train.csv", f"{folder}/test.csv"


def scores(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pairs = [[measure(side, train, test, options) for side in SIDES] for train, test in splits(options, folder)]
    print_scores([pair[0] for pair in pairs], [pair[1] for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench tabular", description=__doc__)
    modes = parser.add_subparsers(required=True)
    timed = modes.add_parser("speed", help="time, memory, disk and test scores on one split")
    timed.set_defaults(mode=speed)
    for name in ("train", "label", "test"):
        timed.add_argument(name)
    timed.add_argument("--only", choices=SIDES, help="run one side, and compare it with the other's last run")
    split = modes.add_parser("scores", help="test scores, with every fifth row held out")
    split.set_defaults(mode=scores)
    for name in ("table", "label"):
        split.add_argument(name)
    split.add_argument("--splits", type=int, choices=range(1, 6), default=1, help="how many to average")
    split.add_argument("--drop", action="append", default=[], metavar="COLUMN")
    split.add_argument("--delimiter", default=",")
    split.add_argument("--no-header", action="store_true")
    for mode in (timed, split):
        mode.add_argument("--models", default=MODELS, help="families, of KNN,GBM,XGB,CAT,RF,XT,NN_TORCH,FASTAI")
        mode.add_argument("--cpus", type=int, default=2)
    options = parser.parse_args()
    options.mode(options)


if __name__ == "__main__":
    main()
