#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/limits.hpp"

namespace rt::dashboard {

/// Less than the kernel allows one argument or variable, so whatever is accepted can be started.
inline constexpr size_t max_submission_bytes = 120 * limits::kib;

/// For the OpenAPI description.
inline constexpr std::string_view submission_schema = R"({
  "type": "object",
  "required": ["entrypoint"],
  "properties": {
    "entrypoint": {"type": "string", "description": "A line for bash"},
    "submission_id": {"type": "string"},
    "metadata": {"type": "object", "additionalProperties": {"type": "string"}},
    "runtime_env": {
      "type": "object",
      "properties": {
        "working_dir": {"type": "string", "description": "gcs://NAME.zip"},
        "env_vars": {"type": "object", "additionalProperties": {"type": "string"}}
      }
    },
    "entrypoint_num_cpus": {"type": "number", "minimum": 0},
    "entrypoint_num_gpus": {"type": "number", "minimum": 0},
    "entrypoint_memory": {"type": "integer", "minimum": 0},
    "entrypoint_resources": {"type": "object", "additionalProperties": {"type": "number", "minimum": 0}},
    "entrypoint_label_selector": {"type": "object", "additionalProperties": {"type": "string"}}
  }
})";

/// The body of `POST /api/jobs/`, in the terms of the job that runs it.
struct Submission {
  /// The client's, or a random one.
  std::string id;
  std::string name;
  /// As actors/jobs/entrypoint.cpp reads them.
  std::vector<std::string> argv;
  /// NAME=VALUE.
  std::vector<std::string> variables;
  /// The working folder's, or empty.
  std::string package;
  /// What is stored: `entrypoint`, `metadata`, `holds_resources`, and `runtime_env` without its variables'
  /// values.
  Json details;
};

/// Throws a Failure that names the field at fault.
Submission read_submission(std::string_view body);

}  // namespace rt::dashboard
