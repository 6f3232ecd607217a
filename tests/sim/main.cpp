/// rt-sim: the simulator's command line.

#include <sys/resource.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

#include "fuzz.hpp"
#include "run.hpp"
#include "scale.hpp"

namespace rt::sim {
namespace {

constexpr const char* usage = R"(usage: rt-sim --seeds A-B [--keep-going]   check a range of seeds
       rt-sim --seed N [--trace]           replay one, and print its hash
       rt-sim --scale NODES                measure a large cluster with no faults
       rt-sim --fuzz A-B [--trace]         feed the cores damaged messages
)";

struct Options {
  std::string mode;
  uint64_t first = 0;
  uint64_t last = 0;
  bool traces = false;
  bool keeps_going = false;
};

/// Ready for a signal handler, since an assertion or a sanitizer leaves no other chance to say it.
std::array<char, 96> replay_line;

void prepare_replay_line(const char* mode, uint64_t seed) {
  *fmt::format_to_n(replay_line.data(), replay_line.size() - 1, "  replay: rt-sim {} {} --trace\n", mode,
                    seed)
       .out = 0;
}

void on_crash(int signal) {
  std::fflush(stdout);  // NOLINT(bugprone-signal-handler): the trace is worth the risk
  const std::string_view line = replay_line.data();
  if (::write(STDERR_FILENO, line.data(), line.size()) < 0) ::_exit(1);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::optional<Options> parse(std::span<char*> words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--trace" || word == "--keep-going") {
      (word == "--trace" ? options.traces : options.keeps_going) = true;
      continue;
    }
    if (++i == words.size()) return std::nullopt;
    options.mode = word;
    const char* end = words[i] + std::strlen(words[i]);
    std::from_chars_result read = std::from_chars(words[i], end, options.first);
    options.last = options.first;
    if (read.ec == std::errc() && *read.ptr == '-') read = std::from_chars(read.ptr + 1, end, options.last);
    if (read.ec != std::errc() || read.ptr != end || options.last < options.first) return std::nullopt;
  }
  return options;
}

void report(uint64_t seed, const Violation& violation) {
  fmt::print("seed {} breaks \"{}\": {}\n{}", seed, violation.check, violation.detail, replay_line.data());
}

int check_seeds(const Options& options) {
  uint64_t passed = 0;
  uint64_t failed = 0;
  Verdict sum;
  for (uint64_t seed = options.first; seed <= options.last && (failed == 0 || options.keeps_going); ++seed) {
    prepare_replay_line("--seed", seed);
    const Verdict verdict = run_seed(seed, options.traces);
    ++(verdict.violation ? failed : passed);
    if (verdict.violation) report(seed, *verdict.violation);
    sum.hash = blend(sum.hash, verdict.hash);
    sum.tasks += verdict.tasks;
    sum.calls += verdict.calls;
    sum.values += verdict.values;
    sum.errors += verdict.errors;
    sum.nodes_lost += verdict.nodes_lost;
    sum.simulated += verdict.simulated;
  }
  fmt::print("{} passed, {} failed; hash {:016x}\n", passed, failed, sum.hash);
  fmt::print("{} tasks, {} calls, {} values and {} errors checked, {} nodes lost, {:.0f} s simulated\n",
             sum.tasks, sum.calls, sum.values, sum.errors, sum.nodes_lost, seconds(sum.simulated));
  return failed == 0 ? 0 : 1;
}

int measure_scale(const Options& options) {
  prepare_replay_line("--scale", options.first);
  const ScaleFigures figures = run_scale(static_cast<int>(options.first), options.traces);
  const auto per_task = [&](uint64_t count) { return static_cast<double>(count) / figures.tasks; };
  rusage resources{};
  ::getrusage(RUSAGE_SELF, &resources);
  fmt::print("{} nodes ({} had work), {} actors, {} tasks, {:.1f} s simulated\n", options.first,
             figures.busy_nodes, figures.actors, figures.tasks, seconds(figures.simulated));
  fmt::print("messages a task: {:.2f} ({:.2f} with the control store); {:.0f} bytes of frames a task\n",
             per_task(figures.messages), per_task(2 * figures.control_requests),
             per_task(figures.frame_bytes));
  fmt::print("bytes a node: {} in its own core, {} in the control store's\n",
             figures.node_bytes / options.first, figures.control_bytes / options.first);
  fmt::print("the whole simulation took {}\n", format_bytes(resources.ru_maxrss * limits::kib));
  return 0;
}

int fuzz_seeds(const Options& options, uint64_t& seed) {
  FuzzCounts counts;
  for (; seed <= options.last; ++seed) {
    prepare_replay_line("--fuzz", seed);
    fuzz(seed, counts, options.traces);
  }
  fmt::print("survived {} damaged ring messages, {} frames and {} control messages\n", counts.ring_messages,
             counts.frames, counts.control_messages);
  return 0;
}

}  // namespace
}  // namespace rt::sim

int main(int argc, char** argv) {
  using namespace rt::sim;
  const Options options = parse({argv + 1, argv + argc}).value_or(Options{});
  for (const int signal : {SIGABRT, SIGSEGV, SIGFPE}) std::signal(signal, on_crash);
  uint64_t seed = options.first;
  try {
    if (options.mode == "--seeds" || options.mode == "--seed") return check_seeds(options);
    if (options.mode == "--scale" && options.first > 0) return measure_scale(options);
    if (options.mode == "--fuzz") return fuzz_seeds(options, seed);
  } catch (const Violation& violation) {
    report(seed, violation);
    return 1;
  }
  fmt::print(stderr, "{}", usage);
  return 2;
}
