"""Ray on the stencil (`stencil`), or on a running cluster that has a node with the resource `far` (`across ADDRESS`)."""

import sys
import time

import numpy as np
import ray

WIDTH, CORES = 4, 2


def rate(body, seconds=2.0):
    body()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        body()
        calls += 1
    return calls / (time.perf_counter() - start)


@ray.remote
def cell(seconds, *_):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
    return 0


@ray.remote(resources={"far": 0.01})
def far(*_):
    return 0


def efficiency(length, tries=3):
    """As in spin.hpp, one stall of the machine must not end the search."""
    rows = max(10, int(0.25 / length))
    start = time.perf_counter()
    row = [0] * WIDTH
    for _ in range(rows):
        row = [cell.remote(length, row[x - 1], row[x], row[(x + 1) % WIDTH]) for x in range(WIDTH)]
    ray.get(row)
    share = rows * WIDTH * length / ((time.perf_counter() - start) * CORES)
    return share if share >= 0.5 or tries == 1 else max(share, efficiency(length, tries - 1))


def stencil():
    ray.init(address="local", num_cpus=CORES, _node_ip_address="127.0.0.1", log_to_driver=False, include_dashboard=False)
    efficiency(0.01, tries=1)
    longer, longer_share = 0.016, efficiency(0.016)
    while (share := efficiency(length := longer / 2**0.5)) >= 0.5:
        longer, longer_share = length, share
    print("shortest_useful_task_us", 1e6 * (length + (longer - length) * (0.5 - share) / (longer_share - share)))


def across(address):
    ray.init(address=address, _node_ip_address=address.split(":")[0], log_to_driver=False)
    print("remote_round_trip_us", 1e6 / rate(lambda: ray.get(far.remote())))
    print("remote_tasks_per_s", 1000 * rate(lambda: ray.get([far.remote() for _ in range(1000)])))
    data = ray.put(np.ones(1 << 30, dtype=np.uint8))
    start = time.perf_counter()
    ray.get(far.remote(data))
    print("move_gib_per_s", 1 / (time.perf_counter() - start))


if __name__ == "__main__":
    {"stencil": stencil, "across": across}[sys.argv[1]](*sys.argv[2:])
    ray.shutdown()
