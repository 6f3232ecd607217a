"""Trains one CatBoost model for rt, which runs this text with `python -c`.

Descriptor 3 holds columns of floats: each feature, the labels, the weights. The training rows come first.
On the socket at descriptor 4 all numbers are doubles. After each round this sends (1, score, loss) and gets
(go on, best round). At the end it sends (0, count, 0) and that many numbers, which `export` describes.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import ctypes
import json
import mmap
import os
import signal
import socket
import struct
import sys
from typing import Any

PR_SET_PDEATHSIG = 1
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
# What becomes of the training at Ctrl-C is for rt to decide.
signal.signal(signal.SIGINT, signal.SIG_IGN)

import catboost  # noqa: E402
import numpy  # noqa: E402
import pandas  # noqa: E402


class Parent:
    """Leaves it to rt when to stop, and which round to keep."""

    def __init__(self, metric: str, loss: str) -> None:
        self.socket = socket.socket(fileno=4)
        self.metrics = metric, loss
        self.best_round = 0

    def after_iteration(self, info: Any) -> bool:
        scores = info.metrics.get("validation")
        self.socket.sendall(struct.pack("ddd", 1, *(scores[name][-1] if scores else 0 for name in self.metrics)))
        go_on, best_round = struct.unpack("dd", self.socket.recv(16, socket.MSG_WAITALL))
        self.best_round = int(best_round)
        return bool(go_on)

    def finish(self, numbers: Any) -> None:
        self.socket.sendall(struct.pack("ddd", 0, len(numbers), 0))
        self.socket.sendall(numbers)


def make_pool(columns: Any, levels: list[int], **others: Any) -> Any:
    """A missing category is one more, after the last."""

    def column(values: Any, count: int) -> Any:
        if count == 0:
            return values
        return pandas.Categorical.from_codes(numpy.nan_to_num(values, nan=count).astype(int), range(count + 1))

    frame = pandas.DataFrame({f"f{i}": column(columns[i], count) for i, count in enumerate(levels)}, copy=False)
    return catboost.Pool(frame, cat_features=[i for i, count in enumerate(levels) if count], thread_count=1, **others)


def category_splits(model: Any, levels: list[int]) -> dict[tuple[int, int], tuple[int, bytes]]:
    """Finds, by tree and depth, the feature of each split on categories, and a bit for each that goes right.

    Whether CatBoost split on one category or on a statistic of the label, trying every category tells
    the outcome, with no need to know its hashes.
    """
    found = {}
    for feature, count in enumerate(levels):
        if count == 0:
            continue
        columns = [numpy.zeros(count + 1, numpy.float32)] * len(levels)
        columns[feature] = numpy.arange(count + 1, dtype=numpy.float32)
        pool = make_pool(columns, levels)
        trees_at_once = max(10_000_000 // count, 1)
        for first in range(0, model.tree_count_, trees_at_once):
            end = min(first + trees_at_once, model.tree_count_)
            leaves = model.calc_leaf_indexes(pool, ntree_start=first, ntree_end=end, thread_count=1)
            varying = numpy.bitwise_or.reduce(leaves ^ leaves[0])
            for tree in numpy.flatnonzero(varying):
                for depth in range(int(varying[tree]).bit_length()):
                    if varying[tree] >> depth & 1:
                        right = numpy.packbits(leaves[:, tree] >> depth & 1).tobytes()
                        found[first + int(tree), depth] = feature, right
    return found


def describe(feature: int, test: float | bytes) -> Any:
    """(feature, -1, threshold), or (feature, count, that many categories that go right)."""
    if not isinstance(test, bytes):
        return [feature, -1, test]
    right = numpy.flatnonzero(numpy.unpackbits(numpy.frombuffer(test, numpy.uint8)))
    return numpy.concatenate([[feature, len(right)], right], dtype=numpy.float32)


def export(model: Any, levels: list[int]) -> Any:
    """The scale and each output's bias; then for each tree its depth, its splits, and each leaf's values.

    A split is the index of its condition, and what `describe` gives if that index is new.
    """
    path = f"/proc/self/fd/{os.memfd_create('model')}"
    model.save_model(path, format="json")
    with open(path, encoding="utf-8") as file:
        saved = json.load(file, object_hook=pack_leaves)
    numbers = [feature for feature, count in enumerate(levels) if count == 0]
    on_categories = category_splits(model, levels)
    any_row = make_pool(numpy.zeros((len(levels), 1), numpy.float32), levels)
    any_leaves = model.calc_leaf_indexes(any_row, thread_count=1)[0]

    def condition_of(split: Any, tree: int, depth: int) -> tuple[int, float | bytes]:
        if split["split_type"] == "FloatFeature":
            return numbers[split["float_feature_index"]], split["border"]
        if (tree, depth) in on_categories:
            return on_categories[tree, depth]
        # A statistic that varied while the rows were counted can end up alike for all categories.
        feature = next(feature for feature, count in enumerate(levels) if count)
        return feature, numpy.packbits(numpy.full(levels[feature] + 1, any_leaves[tree] >> depth & 1)).tobytes()

    scale, biases = saved["scale_and_bias"]
    parts = [[scale, *biases]]
    indices: dict[tuple[int, float | bytes], int] = {}
    for index, tree in enumerate(saved["oblivious_trees"]):
        splits = tree["splits"] or []
        parts.append([len(splits)])
        for depth, split in enumerate(splits):
            condition = condition_of(split, index, depth)
            is_new = condition not in indices
            parts.append([indices.setdefault(condition, len(indices))])
            if is_new:
                parts.append(describe(*condition))
        parts.append(tree["leaf_values"])
    return numpy.concatenate(parts, dtype=numpy.float64)


def pack_leaves(fields: dict[str, Any]) -> dict[str, Any]:
    """As Python's floats, the leaves of a model with many classes would take gigabytes."""
    if "leaf_values" in fields:
        return {"splits": fields["splits"], "leaf_values": numpy.array(fields["leaf_values"], numpy.float32)}
    return fields


def main() -> None:
    train_rows, levels, parameters = int(sys.argv[1]), json.loads(sys.argv[2]), json.loads(sys.argv[3])
    columns = numpy.frombuffer(mmap.mmap(3, 0), numpy.float32).reshape(len(levels) + 2, -1)
    train, validation = (
        make_pool(part, levels, label=part[-2], weight=part[-1]) if part.size else None
        for part in (columns[:, :train_rows], columns[:, train_rows:])
    )
    parent = Parent(parameters["eval_metric"], parameters["loss_function"])
    model = catboost.CatBoost({**parameters, "allow_writing_files": False, "logging_level": "Silent"})
    model.fit(train, eval_set=validation, use_best_model=False, callbacks=[parent])
    model.shrink(min(parent.best_round, model.tree_count_))
    parent.finish(export(model, levels))


main()
