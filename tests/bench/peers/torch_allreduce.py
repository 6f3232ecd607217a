"""PyTorch's Gloo, timed as in allreduce.hpp.

Usage: torch_allreduce.py PREFIX MEMBERS [RANK MASTER]     With no rank, it starts every member on this host.
"""

import statistics
import sys
import time

import torch
import torch.distributed as dist


def member(rank: int, prefix: str, members: int, master: str) -> None:
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"tcp://{master}:29500", rank=rank, world_size=members)
    for name, size, calls in (("4kib", 4 << 10, 400), ("64mib", 64 << 20, 3)):
        numbers = torch.zeros(size // 4)
        stretches = []
        for _ in range(6):
            start = time.perf_counter()
            for _ in range(calls):
                dist.all_reduce(numbers)
            stretches.append((time.perf_counter() - start) / calls * 1e6)
        if rank == 0:
            print(f"{prefix}_{name}_us {statistics.median(stretches[1:])}", flush=True)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    if len(sys.argv) > 3:
        member(int(sys.argv[3]), sys.argv[1], int(sys.argv[2]), sys.argv[4])
    else:
        torch.multiprocessing.spawn(member, (sys.argv[1], int(sys.argv[2]), "127.0.0.1"), int(sys.argv[2]))
