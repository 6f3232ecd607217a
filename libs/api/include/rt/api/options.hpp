#pragma once

#include <rt/abi.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <rt/api/ref.hpp>
#include <string>
#include <vector>

namespace rt {

/// A length of time: a number of seconds, or any std::chrono duration.
struct Seconds {
  Seconds(double seconds) : count(seconds) {}
  template <class Rep, class Period>
  Seconds(std::chrono::duration<Rep, Period> span) : count(std::chrono::duration<double>(span).count()) {}
  double count;
};

/// As a number of retries or restarts.
inline constexpr int unlimited = -1;

/// One bundle of a reservation; see `Reservation::operator[]`.
struct Placement {
  Ref<void> reservation{};
  size_t bundle = 0;
  /// A group's members are dealt over so many bundles, from that one on; see `Reservation::first`.
  size_t bundles = 1;

  /// The one bundle that the member of this rank would get.
  Placement of(size_t rank) const { return {reservation, bundle + rank % bundles}; }
};

namespace detail {

/// Inside a `co_await` expression, GCC 12.2 copies a braced struct's members bit by bit and destroys them
/// twice. As the last member, this stops the process before that damages the heap.
class CoAwaitGuard {
 public:
  CoAwaitGuard() = default;
  CoAwaitGuard(const CoAwaitGuard& other) noexcept { other.check(); }
  CoAwaitGuard& operator=(const CoAwaitGuard&) noexcept { return *this; }  // NOLINT(*-self-assignment)
  ~CoAwaitGuard() { check(); }

 private:
  void check() const {
    if (self_ == this) return;
    std::fputs(
        "error: this compiler miscompiles `rt::with({...})` inside a co_await expression\n"
        "  make the call in a statement of its own, and then co_await its ref\n",
        stderr);
    std::abort();
  }

  const CoAwaitGuard* self_ = this;
};

}  // namespace detail

/// How a task, an actor or a method call runs. Pass it to `rt::with`.
struct Options {
  /// For a task, what logs and errors call it. For an actor, also how `rt::find` finds it.
  std::string name{};
  /// 1 for a task and 0 for an actor, unless set.
  std::optional<double> cpus{};
  /// The part of `cpus` that is held but not used.
  std::optional<double> overhead_cpus{};
  /// A fraction of one device, or whole devices.
  std::optional<double> gpus{};
  /// In bytes.
  std::optional<int64_t> memory{};
  /// In bytes, on each granted device.
  std::optional<int64_t> gpu_memory{};
  /// Custom resources, which a node declares with `--resources`.
  std::map<std::string, double> resources{};
  /// How often to run again after a crash, never after an exception: 3 for a task and 0 for a method, unless
  /// set. On an actor, it is the default of its methods.
  std::optional<int> retries{};
  /// How often an actor that crashed is constructed again.
  std::optional<int> restarts{};
  /// How long one attempt may run. On an actor, it is the default of its methods.
  std::optional<Seconds> timeout{};
  /// The highest starts first; 0 unless set.
  std::optional<int> priority{};
  /// How many of an actor's calls may run at once, each on a thread; 1 unless set.
  std::optional<int> concurrency{};
  /// Takes the resources out of a reservation.
  Placement placement{};
  /// Runs only on a node that has all of these, from `--labels`.
  std::map<std::string, std::string> labels{};
  /// Runs only on the node of this name.
  std::string node{};
  /// Tasks with these options, or a group's members, go to as many nodes as they can.
  bool spread = false;
  /// A named actor or reservation outlives its job, as a job of its own, until it is killed or released.
  bool detached = false;
  /// For rt's own use, and always last.
  detail::CoAwaitGuard guard{};
};

/// An amount of each resource.
struct Resources {
  std::optional<double> cpus{};
  std::optional<double> overhead_cpus{};
  std::optional<double> gpus{};
  std::optional<int64_t> memory{};
  std::optional<int64_t> gpu_memory{};
  std::map<std::string, double> resources{};
  bool operator==(const Resources&) const = default;
};

namespace detail {

/// Borrows from an `Options` or a `Resources`.
struct PlainResources : rt_resources {
  template <class Source>
  PlainResources(const Source& from, double default_cpus) {
    for (const auto& [name, amount] : from.resources) named.push_back({name.c_str(), amount});
    static_cast<rt_resources&>(*this) = {sizeof(rt_resources),
                                         from.cpus.value_or(default_cpus),
                                         from.overhead_cpus.value_or(0),
                                         from.gpus.value_or(0),
                                         from.memory.value_or(0),
                                         from.gpu_memory.value_or(0),
                                         named.data(),
                                         named.size()};
  }
  PlainResources(PlainResources&&) = default;

  std::vector<rt_custom_resource> named;
};

struct PlainOptions : rt_options {
  PlainOptions(const Options& from, double default_cpus)
      : rt_options{sizeof(rt_options),
                   from.name.c_str(),
                   nullptr,
                   from.retries ? &*from.retries : nullptr,
                   from.timeout ? &from.timeout->count : nullptr,
                   from.restarts.value_or(0),
                   from.priority.value_or(0),
                   from.concurrency.value_or(1),
                   Access::handle(from.placement.reservation).get(),
                   from.placement.bundle,
                   nullptr,
                   from.labels.size(),
                   from.node.c_str(),
                   from.spread,
                   from.detached,
                   0,
                   from.placement.bundles},
        amounts(from, default_cpus) {
    resources = &amounts;
    for (const auto& [key, value] : from.labels) required.push_back({key.c_str(), value.c_str()});
    labels = required.data();
  }
  PlainOptions(const PlainOptions&) = delete;

  PlainResources amounts;
  std::vector<rt_label> required;
};

}  // namespace detail
}  // namespace rt
