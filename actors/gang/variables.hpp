/// What each rank is told of its place, in the terms of torchrun, Horovod, Gloo and NCCL.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace rt::gang {

/// A node's ranks, which have consecutive numbers.
struct HostRanks {
  std::string node;
  std::string address;
  std::string interface;
  /// Another interface's name starts with this one's, and NCCL takes a name as a prefix.
  bool is_ambiguous = false;
  struct Rank {
    int threads = 1;
    std::vector<std::string> gpus;
  };
  std::vector<Rank> ranks;

  /// Whether each rank has a device, and has it alone. They can then all see all, with their own at
  /// LOCAL_RANK.
  bool has_a_gpu_each() const;
};

/// What all ranks have in common.
struct Meeting {
  int master_port = 0;
  int horovod_port = 0;
  int restarts = 0;
  int max_restarts = 0;
  std::string run_id;
};

struct Variables {
  std::map<std::string, std::string> set;
  /// These yield to a value that the rank would have anyway.
  std::map<std::string, std::string> defaults;
  /// In an allocation, these replace the ones that describe rt's own step.
  std::map<std::string, std::string> under_slurm;
  /// For the thread counts that the user has not set.
  int threads = 1;
};

/// For each rank.
std::vector<Variables> variables_for(const std::vector<HostRanks>& hosts, const Meeting& meeting);

}  // namespace rt::gang
