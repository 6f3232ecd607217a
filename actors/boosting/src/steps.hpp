/// Each call of the library is a task that holds no CPU and leads the work: it sends steps to the nodes that
/// have the parts, and waits for them. Cancelling it therefore cancels them.
#pragma once

#include <rt/rt.hpp>

#include "common/words.hpp"

namespace rt::boosting {

using common::counted;
using common::first_line;

/// A worker, a node or a part has gone, and the work may succeed if it is tried again.
struct Loss : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How often loading and predicting try again.
inline constexpr int retries_of_steps = 3;

/// On the caller's node, since the loss of a node takes with it all that its processes created.
Launcher leader(const std::string& name);

/// A step's failure is a value. Were it thrown, rt would print those of all parts but the one that is read.
template <class T>
struct Outcome {
  T value{};
  std::optional<std::string> error{};
};

template <class Work>
auto outcome_of(const Work& work) -> Outcome<decltype(work())> {
  try {
    return {work()};
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    return {.error = error.what()};
  }
}

/// The cluster's nodes as they were when it was made.
class Sites {
 public:
  const std::vector<Node>& all() const { return nodes_; }
  bool has(const std::string& node) const { return cpus_.contains(node); }
  /// For a step there, which takes a CPU if the node has one. Throws `Loss` if it is gone.
  Launcher on(const std::string& node) const;
  /// Likewise, but it takes no CPU if none is free: the caller's own reservation may hold them all.
  Launcher without_waiting(const std::string& node) const;
  /// Throws `Loss` if one has gone since.
  void check() const;

 private:
  static std::map<std::string, double> cpus_of(const std::vector<Node>& nodes);

  std::vector<Node> nodes_ = rt::nodes();
  std::map<std::string, double> cpus_ = cpus_of(nodes_);
};

/// Steps that run side by side. Those that are unfinished at its end are cancelled.
template <class T>
class Steps {
 public:
  explicit Steps(const Sites& sites) : sites_(sites) {}
  Steps(const Steps&) = delete;
  ~Steps() {
    for (size_t i = taken_; i < refs_.size(); ++i) rt::cancel(refs_[i]);
  }

  void add(Ref<Outcome<T>> ref) { refs_.push_back(std::move(ref)); }
  bool has_next() const { return taken_ < refs_.size(); }

  /// The results come in the order of `add`. Throws the step's error, or `Loss`.
  T next() try {
    // A step for a node that has gone would wait for it to come back.
    constexpr double look_seconds = 0.5;
    while (rt::wait({refs_.at(taken_)}, 1, look_seconds).ready.empty()) sites_.check();
    Outcome<T> outcome = rt::get(std::exchange(refs_[taken_++], {}));
    if (outcome.error) throw std::runtime_error(*outcome.error);
    return std::move(outcome.value);
  } catch (const ObjectLost& error) {
    throw Loss(first_line(error.what()));
  } catch (const Unschedulable& error) {
    throw Loss(first_line(error.what()));
  }

 private:
  const Sites& sites_;
  std::vector<Ref<Outcome<T>>> refs_;
  size_t taken_ = 0;
};

/// Calls `work(bool is_repeat)` until it meets no `Loss`.
template <class Work>
auto despite_losses(const Work& work) {
  for (int losses = 0;; ++losses) {
    try {
      return work(losses > 0);
    } catch (const Loss&) {
      if (losses == retries_of_steps) throw;
    }
  }
}

}  // namespace rt::boosting
