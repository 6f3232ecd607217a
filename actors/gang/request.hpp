/// What `rt run` was asked to do, once the command has checked its flags.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workplace.hpp"

namespace rt::gang {

/// As a number of slots.
inline constexpr int one_a_cpu = -1;
inline constexpr int one_a_gpu = -2;
/// One a GPU on a node that has any, and else one a CPU.
inline constexpr int one_a_device = -3;
/// In `Request::devices`.
inline constexpr int no_device = -1;
/// A node that a discovery script has named has its slots in this label.
inline constexpr const char* slots_label = "slots";

struct HostSlots {
  std::string node;
  /// 0 for the request's `slots`.
  int slots = 0;
};

struct Request {
  std::vector<std::string> command;
  /// Empty for any nodes.
  std::vector<HostSlots> hosts;
  /// Of each node; 0 if not given.
  int slots = 0;
  /// Each is 0 if not given. The gang waits for `first_ranks` before its first start.
  int min_ranks = 0;
  int max_ranks = 0;
  int first_ranks = 0;
  int min_nodes = 0;
  int max_nodes = 0;
  bool is_elastic = false;
  /// Only nodes with the slots label count.
  bool is_discovered = false;
  /// Nothing else runs on the cluster, so the ranks share all its CPUs.
  bool has_own_cluster = false;

  std::optional<double> cpus_per_rank;
  std::optional<double> gpus_per_rank;
  /// For each rank, an index into its node's GPUs. Empty to deal them out.
  std::vector<int> devices;

  int max_restarts = 0;
  double probe_seconds = 5;
  double elastic_seconds = 600;
  std::vector<std::string> interfaces;
  /// An address on the network that the cluster itself uses, if it has one.
  std::string cluster_address;
  int master_port = 0;
  std::string run_id;
  Folders folders;
  /// How long to wait for resources that others hold. Unset, for ever.
  std::optional<double> start_seconds;
  bool folds = true;
  bool is_verbose = false;
};

}  // namespace rt::gang
