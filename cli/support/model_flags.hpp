/// The flags that choose `rt train`'s models and their parameters.
#pragma once

#include "support/command.hpp"

namespace rt::cli {

struct ModelFlags {
  std::vector<std::string> models;
  /// Both are MODEL.NAME=VALUE.
  std::vector<std::string> from_file;
  std::vector<std::string> from_flags;

  /// For the job, in which the last of a parameter counts. Throws a UsageError if one is malformed.
  std::vector<std::string> settings() const;
};

void add_model_flags(Command command, ModelFlags& flags);

}  // namespace rt::cli
