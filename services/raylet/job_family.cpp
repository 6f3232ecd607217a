#include "job_family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/text.hpp"
#include "service/install.hpp"

namespace rt::raylet {
namespace {

/// NUMBER@CLUSTER, since an entrypoint may also submit to another cluster.
constexpr const char* job_variable = "RT_JOB";
/// The names of the entrypoint's variables, with `=` between them, which no name has.
constexpr const char* names_variable = "RT_JOB_VARIABLES";

std::string name_in(const std::string& entry) { return entry.substr(0, entry.find('=')); }

std::optional<std::string> value_of(const std::vector<std::string>& environment, const std::string& name) {
  const auto found = std::ranges::find(environment, name, name_in);
  if (found == environment.end() || found->size() == name.size()) return std::nullopt;
  return found->substr(name.size() + 1);
}

void unset_variable(std::vector<std::string>& environment, const std::string& name) {
  std::erase_if(environment,
                [start = name + '='](const std::string& each) { return each.starts_with(start); });
}

}  // namespace

void set_variable(std::vector<std::string>& environment, const std::string& entry) {
  unset_variable(environment, name_in(entry));
  environment.push_back(entry);
}

void found_family(node::JobSpec& spec, JobId entrypoint, const std::string& cluster_id) {
  set_variable(spec.variables, fmt::format("{}={}@{}", job_variable, number(entrypoint), cluster_id));
  std::vector<std::string> names{names_variable};
  for (const std::string& entry : spec.variables) names.push_back(name_in(entry));
  set_variable(spec.variables, fmt::format("{}={}", names_variable, join(names, "=")));
}

void join_family(node::JobSpec& spec, const std::string& cluster_id) {
  const std::string mark = value_of(spec.environment, job_variable).value_or("");
  if (!mark.ends_with("@" + cluster_id)) return;
  for (const std::string& name : split(value_of(spec.environment, names_variable).value_or(""), '=')) {
    const std::optional<std::string> value = value_of(spec.environment, name);
    if (value && !value_of(spec.variables, name)) spec.variables.push_back(name + "=" + *value);
  }
  spec.part_of = JobId{static_cast<uint32_t>(std::strtoul(mark.c_str(), nullptr, 10))};
}

node::JobSpec without_family(node::JobSpec spec) {
  // An entrypoint has no submitter's host, and a part has `part_of`.
  if (spec.submitter_host.empty() || spec.part_of != JobId{} || !value_of(spec.variables, job_variable))
    return spec;
  spec.submitter_host.clear();
  set_variable(spec.variables, fmt::format("{}=", job_variable));
  return spec;
}

void lead_to_this_node(std::vector<std::string>& environment, const node::JobSpec& spec,
                       const service::Home& home) {
  if (!value_of(spec.variables, job_variable)) return;
  const std::filesystem::path command = service::Install::of_this_program().command();
  set_variable(environment,
               fmt::format("PATH={}:{}", command.parent_path().string(),
                           value_of(environment, "PATH").value_or("/usr/local/bin:/usr/bin:/bin")));
  if (!value_of(spec.variables, "RT_HOME")) set_variable(environment, "RT_HOME=" + home.path());
  if (!value_of(spec.variables, "RT_ADDRESS")) unset_variable(environment, "RT_ADDRESS");
}

}  // namespace rt::raylet
