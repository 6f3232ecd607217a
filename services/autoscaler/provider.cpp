#include "provider.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "launch/slurm.hpp"

namespace rt::autoscaler {
namespace {

constexpr Duration max_time_in_queue = 24h * 365;
constexpr Duration max_time_to_start = 1h;

Grant from_slurm(const launch::AutoscalerSettings& settings, const std::string& name,
                 const launch::AgentOptions& options) {
  launch::Login login{
      launch::Login::Kind::slurm, name,
      launch::request_command(name, settings.node.flags, settings.time_limit, settings.srun_flags)};
  login.argv.emplace_back("sh");
  launch::TimeLimit limit{max_time_in_queue};
  Grant grant{std::make_unique<launch::Agent>(login, options, limit)};
  if (const std::optional<Duration> left = launch::slurm_time_left(name))
    grant.ends_at = Clock::now() + *left;
  return grant;
}

Grant from_script(const launch::AutoscalerSettings& settings, const std::string& name,
                  const launch::AgentOptions& options) {
  const std::string printed =
      launch::output_of({settings.script, "start", name}, max_time_to_start, options.abandon);
  const Instant ends_at = settings.time_limit > 0s ? Clock::now() + settings.time_limit : never;
  const std::string_view lines = trim(printed);
  const std::string source = fmt::format("what `{} start` printed last", settings.script);
  const std::vector<launch::Host> hosts =
      launch::parse_host_lines(lines.substr(lines.rfind('\n') + 1), source);
  if (hosts.empty()) throw Failure(source + " is not a host");
  launch::TimeLimit limit{settings.start_timeout};
  try {
    return {std::make_unique<launch::Agent>(launch::login_to(hosts[0], settings.ssh), options, limit),
            ends_at};
  } catch (const launch::Abandoned&) {
    throw;
  } catch (const Failure& failure) {
    throw Failure(fmt::format("host {}: {}", hosts[0].name(), failure.what()));
  }
}

}  // namespace

Grant acquire(const launch::AutoscalerSettings& settings, const std::string& name,
              const launch::AgentOptions& options) {
  return settings.script.empty() ? from_slurm(settings, name, options) : from_script(settings, name, options);
}

}  // namespace rt::autoscaler
