/// FLUTE's configuration files.
#pragma once

#include "jobs/federate_request.hpp"

namespace rt::cli {

struct FluteFile {
  jobs::FederateRequest request;
  /// The settings that it has and that rt does not use, each with its line and why.
  std::vector<std::string> unused;
};

/// `data` is what --data names, or empty. Throws a Failure that lists the file's problems. With
/// `checks_paths`, a file that cannot be read here is one of them.
FluteFile read_flute_file(const std::string& path, const std::string& data, bool checks_paths);

}  // namespace rt::cli
