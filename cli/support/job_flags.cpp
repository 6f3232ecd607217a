#include "support/job_flags.hpp"

#include <charconv>

#include "support/cluster_flags.hpp"

namespace rt::cli {
namespace {

int32_t read_priority(const std::string& text) {
  int32_t priority = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), priority);
  if (error == std::errc() && *end == '\0') return priority;
  throw Failure("--priority is `" + text + "`, but must be a whole number, such as 10 or -1");
}

}  // namespace

void JobFlags::check() const {
  for (const std::string& variable : variables) {
    const size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("--env needs NAME=VALUE, as in --env SEED=7");
  }
}

void add_job_flags(Command command, JobFlags& flags) {
  command
      .option("--working-dir", "DIR", "A folder to ship to other hosts, where the job starts in its copy",
              [&flags](const std::string& text) { flags.working_dir = read_path(text, "--working-dir"); })
      .repeated("--env", "NAME=VALUE", "A variable to set on every node", flags.variables)
      .option("--priority", "N", "The higher leaves the job queue first (default: 0)",
              [&flags](const std::string& text) { flags.priority = read_priority(text); });
}

}  // namespace rt::cli
