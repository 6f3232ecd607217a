/// What `rt federate` has read from a configuration file and its flags.
#pragma once

#include <rt/federated/data.hpp>
#include <rt/federated/settings.hpp>

namespace rt::jobs {

struct FederateRequest {
  federated::Sources sources;
  federated::Settings settings;
  federated::ModelSpec model;
  std::string script_path;
  /// What the file says of the model's size; 0 if nothing.
  int64_t inputs = 0;
  int64_t outputs = 0;
  std::optional<bool> resume;
  std::optional<int> workers;
  double cpus_per_worker = 1;
  std::optional<double> gpus_per_worker;
};

}  // namespace rt::jobs
