// How costs grow with the number of tasks, arguments and actors, and what another node costs.
#include <unistd.h>

#include <fstream>
#include <rt/rt.hpp>
#include <thread>

#include "workloads.hpp"

namespace {

double resident_bytes(pid_t pid) {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> size >> resident;
  return resident * static_cast<double>(::getpagesize());
}

struct Idle {
  int nothing() { return 0; }
};

size_t gather(const std::vector<rt::Ref<int>>& refs) { return rt::get(refs).size(); }
/// It exists only in the store, so that the sender takes no more memory than the plain stream's does.
struct Gibibyte {};
int receive(Gibibyte) { return 0; }

}  // namespace

template <>
struct rt::Codec<Gibibyte> {
  static constexpr size_t piece_bytes = 1 << 20;
  static constexpr size_t pieces = 1024;
  static void write(Writer& out, const Gibibyte&) {
    const std::vector<char> piece(piece_bytes, 1);
    for (size_t i = 0; i < pieces; ++i) out.write_bytes(piece.data(), piece.size());
  }
  static Gibibyte read(Reader& in) { return in.borrow(pieces, piece_bytes), Gibibyte{}; }
};

void queued_tasks(size_t count) {
  rt::get({rt::remote<nothing>(), rt::remote<nothing>()});
  auto all_cpus = rt::reserve({{.cpus = 2}});
  rt::get(all_cpus.ready());
  std::vector<rt::Ref<int>> refs(count);
  const auto in_both = [] { return resident_bytes(::getppid()) + resident_bytes(::getpid()); };
  const double bytes_before = in_both();
  const double start = now();
  std::ranges::generate(refs, [] { return rt::remote<nothing>(); });
  rt::nodes();
  const double bytes = in_both() - bytes_before;
  all_cpus = {};
  rt::get(refs);
  const std::string prefix = "queued_" + std::to_string(count);
  figure((prefix + "_task_us").c_str(), (now() - start) * 1e6 / static_cast<double>(count));
  figure((prefix + "_task_bytes").c_str(), bytes / static_cast<double>(count));
}

void abandon_tasks(size_t count) {
  const auto all_cpus = rt::reserve({{.cpus = 2}});
  rt::get(all_cpus.ready());
  for (size_t i = 0; i < count; ++i) rt::remote<nothing>();
  rt::nodes();
  // With the reservation still held, so that the job's end has them all to cancel.
  std::_Exit(0);
}

void wide_and_many() {
  for (const int count : {100, 10'000}) {
    std::vector<rt::Ref<int>> refs(count);
    const double calls = rate([&] {
      std::ranges::generate(refs, [] { return rt::put(0); });
      rt::get(rt::remote<gather>(refs));
    });
    figure(("argument_of_" + std::to_string(count) + "_us").c_str(), 1e6 / (calls * count));
  }
  for (const int count : {1, 1000}) {
    const auto actors = rt::spawn_group<Idle>(count);
    rt::get(actors.ready());
    std::vector<rt::Ref<int>> refs(1000);
    const double batches = rate([&] {
      std::ranges::generate(refs, [&] { return actors[0].call<&Idle::nothing>(); });
      rt::get(refs);
    });
    figure(("call_beside_" + std::to_string(count) + "_actors_us").c_str(), 1e3 / batches);
  }
}

void across_nodes() {
  const rt::Launcher far = rt::with({.node = "far"});
  figure("remote_round_trip_us", 1e6 / rate([&] { rt::get(far.remote<nothing>()); }));
  std::vector<rt::Ref<int>> refs(1000);
  figure("remote_tasks_per_s", 1000 * rate([&] {
                                 std::ranges::generate(refs, [&] { return far.remote<nothing>(); });
                                 rt::get(refs);
                               }));

  for (const char* name : {"move_gib_per_s", "move_to_used_pages_gib_per_s"}) {
    auto data = rt::put(Gibibyte{});
    const double start = now();
    rt::get(far.remote<receive>(data));
    figure(name, 1 / (now() - start));
    // The other node keeps its copy for a moment.
    data = {};
    std::this_thread::sleep_for(std::chrono::seconds(3));
  }
}
