// The job behind `rt run`: it runs a program as a gang of ranks, and starts it again when that is allowed.
#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "../jobs/settings.hpp"
#include "attempt.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::gang {
namespace {

using Kind = Ending::Kind;

constexpr Duration wait_interval = 200ms;
/// Hosts that are only a moment late need no word.
constexpr Duration quiet_wait = 3s;

std::atomic<bool> is_stopping = false;

Request read_request(const jobs::Settings& settings) {
  const auto count = [&](const char* name) { return static_cast<int>(settings.number(name).value_or(0)); };
  Request request{.command = settings.all("word"),
                  .slots = count("slots"),
                  .min_ranks = count("min_ranks"),
                  .max_ranks = count("max_ranks"),
                  .first_ranks = count("first_ranks"),
                  .min_nodes = count("min_nodes"),
                  .max_nodes = count("max_nodes"),
                  .is_elastic = settings.has("elastic"),
                  .is_discovered = settings.has("discovered"),
                  .has_own_cluster = settings.has("own_cluster"),
                  .cpus_per_rank = settings.number("cpus_per_rank"),
                  .gpus_per_rank = settings.number("gpus_per_rank"),
                  .max_restarts = count("max_restarts"),
                  .probe_seconds = settings.number("probe_seconds").value(),
                  .elastic_seconds = settings.number("elastic_seconds").value(),
                  .interfaces = settings.all("interface"),
                  .cluster_address = settings.text("cluster_address").value_or(""),
                  .master_port = count("master_port"),
                  .run_id = settings.text("run_id").value(),
                  .folders = {settings.text("folder").value(), settings.text("shipped").value_or(""),
                              settings.text("folder_name").value()},
                  .start_seconds = settings.number("start_seconds"),
                  .folds = !settings.has("no_fold"),
                  .is_verbose = settings.has("verbose")};
  // SLOTS:NODE, with no name for the driver's.
  for (const std::string& host : settings.all("host")) {
    const std::string node = host.substr(host.find(':') + 1);
    request.hosts.push_back({node.empty() ? context().node : node, std::stoi(host)});
  }
  for (const std::string& device : settings.all("device")) request.devices.push_back(std::stoi(device));
  return request;
}

void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

/// None if the job is stopped meanwhile.
std::vector<Share> await_layout(const Request& request, const std::vector<Share>& earlier) {
  const Instant start = Clock::now();
  const std::string need =
      request.min_nodes > 1
          ? counted(request.min_nodes, "node")
          : counted(std::max({1, request.min_ranks, earlier.empty() ? request.first_ranks : 0}), "slot");
  for (bool has_said = false; !is_stopping; std::this_thread::sleep_for(wait_interval)) {
    std::vector<Share> shares = lay_out(request, nodes(), earlier, future_nodes());
    if (!shares.empty()) return shares;
    const std::string limit = format_duration(from_seconds(request.elastic_seconds));
    if (Clock::now() - start > from_seconds(request.elastic_seconds))
      throw Failure(
          fmt::format("the gang needs {}, and has had fewer for {}\n  add hosts, lower its least size, or "
                      "raise --elastic-timeout",
                      need, limit));
    if (Clock::now() - start > quiet_wait && !std::exchange(has_said, true))
      say(fmt::format("note: waiting until there are {}, for up to {} (--elastic-timeout)\n", need, limit));
  }
  return {};
}

bool has_lost_a_node(const std::vector<Share>& shares) {
  const std::vector<Node> alive = nodes();
  return std::ranges::any_of(shares, [&](const Share& share) {
    return !share.node.empty() && std::ranges::count(alive, share.node, &Node::name) == 0;
  });
}

Ending attempt(const Request& request, const std::vector<Share>& shares, int starts) {
  // What is free is known with a delay, so a larger layout must be seen twice.
  int times_larger = 0;
  const auto is_outgrown = [&] {
    if (!request.is_elastic) return false;
    times_larger = ranks_in(lay_out(request, nodes(), shares)) > ranks_in(shares) ? times_larger + 1 : 0;
    return times_larger >= 2 || has_lost_a_node(shares);
  };
  try {
    return Attempt(request, shares, is_stopping).run(starts, is_outgrown);
  } catch (const Error& error) {
    if (!has_lost_a_node(shares)) throw;
    return {Kind::lost_node,
            {fmt::format("a node was lost before the ranks had started: {}\n", error.what()), 255}};
  }
}

int run(const Request& request) {
  std::vector<Share> shares = await_layout(request, {});
  for (int starts = 0, restarts = 0; !shares.empty(); ++starts) {
    const Ending ending = attempt(request, shares, starts);
    if (ending.kind == Kind::succeeded) return 0;
    if (ending.kind == Kind::stopped) break;
    const bool regroups = ending.kind == Kind::outgrown || (request.is_elastic && has_lost_a_node(shares));
    const bool lacks_host = !regroups && has_lost_a_node(shares);
    if (!regroups &&
        (lacks_host || ending.kind == Kind::could_not_start || restarts++ == request.max_restarts)) {
      say("error: " + ending.report.text +
          (lacks_host ? "with --min-np, a gang goes on without a host that is lost\n" : ""));
      return ending.report.status;
    }
    if (!ending.report.text.empty()) say("warning: " + ending.report.text);
    shares = await_layout(request, shares);
    if (shares.empty()) break;
    say(regroups ? fmt::format("note: the hosts have changed; starting again with {}\n",
                               counted(ranks_in(shares), "rank"))
                 : fmt::format("note: starting all ranks again (restart {} of {})\n", restarts,
                               request.max_restarts));
  }
  return 128 + SIGTERM;
}

}  // namespace
}  // namespace rt::gang

int main(int argc, char** argv) {
  std::signal(SIGTERM, [](int) { rt::gang::is_stopping = true; });
  std::setvbuf(stdout, nullptr, _IOFBF, BUFSIZ);
  try {
    return rt::gang::run(rt::gang::read_request({argc, argv}));
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
