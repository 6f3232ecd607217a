// scripts/soak runs this for longer. RT_CHAOS_SECONDS sets how long, and RT_CHAOS_SEED repeats the choice of
// victims.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <thread>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "fixtures.hpp"

namespace rt::test {
namespace {

/// A supervisor gives up on a service that dies ten times in a minute.
constexpr Duration time_between_kills = 2500ms;
/// Blank workers on an idle node. One that is killed is replaced only when work comes.
constexpr size_t most_spares = 3;
/// Bounded histories and the allocator's own pools fill in the first minutes.
#ifndef __SANITIZE_ADDRESS__
constexpr int64_t allowed_growth_kib = 24 * limits::kib;
#else
constexpr int64_t allowed_growth_kib = 512 * limits::kib;  // Freed memory is kept in quarantine.
#endif

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// What a process holds.
struct Footprint {
  explicit Footprint(pid_t pid) {
    const std::string folder = "/proc/" + std::to_string(pid);
    descriptors = list_folder(folder + "/fd").size();
    const std::string status = read_file(folder + "/status");
    private_kib = std::stoll(status.substr(status.find(':', status.find("RssAnon")) + 1));
  }
  size_t descriptors = 0;
  int64_t private_kib = 0;
};

class Chaos : public Sandbox {
 protected:
  Chaos() {
    head_.start({"--head", "--port", "0", "--num-cpus", "1", "--object-store-memory", "256MiB",
                 "--unschedulable-grace", "60"});
    for (const char* name : {"a", "b", "c"}) mortals_.push_back(add_node(*this, name, mortal_flags()));
  }

  static Words mortal_flags() {
    return {"--num-cpus", "2", "--object-store-memory", "256MiB", "--resources", "mortal=1"};
  }

  /// Each kind of victim comes up once in every few kills, in a random order.
  void kill_something() {
    if (deck_.empty()) {
      deck_ = {"workers", "workers", "raylet", "node", "control store"};
      std::shuffle(deck_.begin(), deck_.end(), random_);
    }
    const std::string kind = deck_.back();
    deck_.pop_back();
    ++kills_[kind];
    const Node& victim = mortals_[random_() % mortals_.size()];
    if (kind == "control store") head_.kill_service("rt-control");
    if (kind == "raylet") victim.kill_service("rt-raylet");
    if (kind == "node") victim.kill(), fallen_ = &victim;
    if (kind != "workers") return;
    for (const ProcessEntry& process : victim.processes()) {
      if (process.name == "rt-worker" && random_() % 3 != 0) ::kill(process.pid, SIGKILL);
    }
  }

  /// Half the time only once the cluster has found out for itself.
  void revive() {
    if (fallen_ == nullptr) return;
    if (random_() % 2 == 0)
      CHECK(wait_until([&] { return row_of(head_, fallen_->name())["state"].text() == "dead"; }));
    std::exchange(fallen_, nullptr)->start(joined({"--address", head_.address()}, mortal_flags()));
  }

  /// Runs the counting job while `meanwhile` does, and checks its answer.
  template <class Action>
  void count(Action meanwhile) {
    std::filesystem::remove(path("enough"));
    Process job = head_.rt_in_background(chore({"count", "enough"}));
    REQUIRE_MESSAGE(job.wait_for_output("round"), job.err());
    meanwhile(job);
    write("enough", "");
    const Result result = job.wait();
    REQUIRE_MESSAGE(result.status == 0, result.err);
    const Words answer = split(trim(result.out.substr(result.out.rfind("answer "))), ' ');
    // The count is even, and the job's sum wraps as this one does.
    const uint64_t numbers = std::stoull(answer.at(1));
    CHECK(std::stoull(answer.at(2)) == numbers / 2 * (numbers - 1));
    rounds_ = occurrences(result.out, "round\n");
  }

  size_t services() const {
    return std::ranges::count_if(processes(),
                                 [](const ProcessEntry& each) { return each.name != "rt-worker"; });
  }

  /// Says what is still held, or nothing.
  std::string what_is_held() const {
    const Json status = head_.json({"status"});
    for (const Json& node : status["nodes"].items()) {
      const Json& now = node["status"];
      const bool is_idle = !now.is_null() && now["workers"].integer() == 0 &&
                           now["store"]["used_bytes"].integer() == 0 &&
                           now["free"].dump() == now["total"].dump();
      if (!is_idle) return node.dump();
    }
    return "";
  }

  Node head_ = head_of(*this);
  std::vector<Node> mortals_;
  uint64_t seed_ = setting("RT_CHAOS_SEED", std::random_device()());
  std::mt19937_64 random_{seed_};
  Words deck_;
  std::map<std::string, int> kills_;
  const Node* fallen_ = nullptr;
  size_t rounds_ = 0;
};

TEST_CASE_FIXTURE(
    Chaos,
    "random kills of workers, raylets, nodes and the control store change no answer and leak nothing") {
  CAPTURE(seed_);
  count([](const Process&) {});
  REQUIRE_MESSAGE(wait_until([&] { return what_is_held().empty(); }), what_is_held());
  const size_t services_before = services();
  std::map<pid_t, Footprint> survivors;
  for (const char* name : {"rt-supervisor", "rt-raylet", "rt-dashboard"})
    survivors.emplace(head_.service(name), head_.service(name));

  const Instant end = Clock::now() + std::chrono::seconds(setting("RT_CHAOS_SECONDS", 15));
  count([&](const Process& job) {
    while (job.running() && (Clock::now() < end || kills_.size() < 4)) {
      kill_something();
      std::this_thread::sleep_for(time_between_kills);
      revive();
    }
  });
  std::string summary = std::to_string(rounds_) + " rounds; killed";
  for (const auto& [kind, times] : kills_) summary += " " + kind + " " + std::to_string(times) + ",";

  CHECK_MESSAGE(wait_until([&] { return what_is_held().empty(); }), what_is_held());
  CHECK(wait_until([&] { return services() == services_before; }));
  CHECK(
      wait_until([&] { return processes_named("rt-worker").size() <= most_spares * (mortals_.size() + 1); }));
  for (const auto& [pid, before] : survivors) {
    CAPTURE(process_name(pid));
    // A link each way to a peer may have been dialled since.
    const size_t most_descriptors = before.descriptors + 2 * mortals_.size();
    CHECK(wait_until([&, survivor = pid] { return Footprint(survivor).descriptors <= most_descriptors; }));
    const Footprint after(pid);
    CHECK(after.private_kib - before.private_kib < allowed_growth_kib);
    summary += "\n" + process_name(pid) + ": descriptors " + std::to_string(before.descriptors) + " to " +
               std::to_string(after.descriptors) + ", private KiB " + std::to_string(before.private_kib) +
               " to " + std::to_string(after.private_kib);
  }
  MESSAGE(summary);
  for (const Node& node : mortals_) check_success(node.rt({"stop"}));
  check_success(rt({"stop"}));
  CHECK(processes().empty());
}

}  // namespace
}  // namespace rt::test
