/// What the driver hands to the server, and that to its workers.
#pragma once

#include <rt/federated/federated.hpp>

#include "updates.hpp"

namespace rt::federated {

/// Samples in the object store. A node has one copy, however many of its workers read it.
struct Shard {
  Ref<std::vector<float>> numbers{};
  Ref<std::vector<uint8_t>> bytes{};
  Ref<std::vector<int32_t>> labels{};
};

/// Consecutive samples of a shard: a client's, or a part of a set to evaluate.
struct Stretch {
  uint32_t shard = 0;
  uint32_t first = 0;
  uint32_t count = 0;
};

/// A function of the job, as its distance from one of rt's. Every process loads the same library.
template <class Function>
struct Portable {
  std::optional<int64_t> offset{};
};
/// Throws `InvalidArgument` for a function of another library.
std::optional<int64_t> offset_of(const void* function);
void* function_at(std::optional<int64_t> offset);

template <class Function>
Portable<Function> portable(Function* function) {
  return {offset_of(reinterpret_cast<const void*>(function))};
}
template <class Function>
Function* local(const Portable<Function>& function) {
  return reinterpret_cast<Function*>(function_at(function.offset));
}

/// What every worker needs.
struct Kit {
  Settings settings;
  Task task;
  ModelSpec model;
  Portable<std::unique_ptr<Model>(const Task&)> make_model;
  Portable<double(const Client&, std::span<float>)> on_client;
  std::vector<Shard> shards;
  /// The most updates in one sum.
  int64_t most_terms = 0;

  Arithmetic arithmetic(std::vector<int64_t> layers) const {
    return {std::move(layers), settings.quantisation,
            settings.privacy.is_global && !settings.privacy.is_local ? settings.privacy.clip : 0, most_terms};
  }
};

struct Staffing {
  std::optional<int> workers;
  double cpus = 1;
  std::optional<double> gpus;
};

struct Plan {
  Kit kit;
  std::vector<Stretch> clients;
  std::vector<Stretch> validation;
  std::vector<Stretch> test;
  Stretch server;
  Portable<void(int64_t, std::span<const float>, std::span<float>)> on_server;
  Staffing staffing;
  /// How many the cluster had room for at the start.
  int first_workers = 0;
};

}  // namespace rt::federated
