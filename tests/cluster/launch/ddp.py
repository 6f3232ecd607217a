"""An ordinary DistributedDataParallel script, as written for torchrun. It resumes from the file that it is given."""

import os
import sys
import time

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

dist.init_process_group("gloo")
rank = dist.get_rank()
checkpoint, steps, pause = sys.argv[1], 60, float(sys.argv[2])
torch.manual_seed(rank)
inputs = torch.randn(64, 3)
targets = inputs @ torch.tensor([[1.0], [-2.0], [3.0]])
model = DistributedDataParallel(torch.nn.Linear(3, 1, bias=False))
first = 0
if os.path.exists(checkpoint):
    first, weights = torch.load(checkpoint)
    model.load_state_dict(weights)
optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
print(f"rank {rank} of {dist.get_world_size()} is process {os.getpid()}, from step {first}")
for step in range(first, steps):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(inputs), targets).backward()
    optimizer.step()
    if rank == 0 and step == 5:
        torch.save((step + 1, model.state_dict()), checkpoint)
        print("saved")
    if first == 0 and step > 5:
        time.sleep(pause)
print("weights", [round(weight, 3) for weight in model.module.weight[0].tolist()])
