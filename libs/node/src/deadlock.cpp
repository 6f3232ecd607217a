/// Finds workers of this node that wait for one another, and fails what they wait for.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// Only news from the raylet can wake it, and none is on its way.
bool is_stuck(const Worker& worker) {
  return worker.blocked && !worker.blocked->may_end_alone && worker.blocked->heard == worker.told &&
         worker.phase == Worker::Phase::serving && worker.recalls_pending == 0 &&
         (!worker.watching.empty() || worker.blocked->on_budget);
}

/// Starts from the guess that all stuck workers stay so, and frees each that waits for anything that could
/// still happen. Those that remain wait for one another.
class DeadlockSearch {
 public:
  explicit DeadlockSearch(State& state) : state_(state) {
    for (const auto& [id, worker] : state.workers) {
      if (is_stuck(*worker)) stuck_.emplace(id, worker.get());
    }
    for (size_t before = 0; !stuck_.empty() && std::exchange(before, stuck_.size()) != stuck_.size();) {
      verdicts_.clear();
      starved_.clear();
      std::vector<WorkerId> freed;
      for (const auto& [id, worker] : stuck_) {
        if (can_resume(*worker)) freed.push_back(id);
      }
      for (const WorkerId id : freed) stuck_.erase(id);
    }
  }

  /// Fails what the cycle waits for and has not begun, which wakes the workers.
  void break_cycles() {
    if (stuck_.empty()) return;
    std::map<uint64_t, std::pair<Task*, std::string>> victims;
    for (const auto& [id, worker] : stuck_) {
      for (Task* task : awaited_by(*worker)) collect_victims(*task, *worker, victims);
    }
    for (const auto& [sequence, victim] : victims) {
      if (victim.first->sequence == sequence) fail(state_, *victim.first, FaultKind::deadlock, victim.second);
    }
  }

 private:
  static Task* producer_of(const Object& object) {
    if (object.is_sealed || !object.actor()) return object.task;
    const Actor& actor = *object.actor();
    return actor.gang && actor.gang->request != nullptr ? actor.gang->request : actor.constructor;
  }

  /// Null stands for something that is sure to come.
  std::vector<Task*> awaited_by(const Worker& worker) const {
    std::vector<Task*> tasks = worker.blocked->on_budget ? worker.submitted.items() : std::vector<Task*>();
    for (const ObjectId id : worker.watching) tasks.push_back(producer_of(*find_object(state_, id)));
    return tasks;
  }

  /// What must finish before `task` can begin.
  static std::vector<Task*> prerequisites_of(const Task& task) {
    std::vector<Task*> tasks;
    const auto add = [&](const Object* object) {
      if (Task* producer = object != nullptr ? producer_of(*object) : nullptr) tasks.push_back(producer);
    };
    for (const Object* dependency : task.dependencies) add(dependency);
    if (task.demand != nullptr) add(task.demand->reservation);
    if (task.kind != Task::Kind::method || task.actor == nullptr) return tasks;
    add(task.actor->handle);
    if (task.phase == Task::Phase::waiting && task.in_line.previous != nullptr)
      tasks.push_back(task.in_line.previous);
    return tasks;
  }

  /// The stuck workers that hold what `demand` draws on, directly or through a reservation that they run in.
  bool is_starved(const Demand& demand) {
    // With other nodes to go to, a wait is only reported.
    const bool has_elsewhere =
        demand.reservation == nullptr && !state_.is_alone() &&
        (!demand.has_asked || !demand.sample.empty() || demand.need->purpose != Need::For::functions);
    if (!demand.fits_here || is_routed(demand) || has_elsewhere ||
        demand.need->purpose == Need::For::replacements)
      return false;
    const auto [verdict, is_new] = starved_.try_emplace(&demand, false);
    if (!is_new) return verdict->second;
    Supply best_case = supply_of(state_, demand);
    std::set<const Object*> pinned;
    for (const auto& [owner, peer] : state_.cluster.peers) {
      const auto is_gated = [](const auto& hosted) { return hosted.second->grant.has_value(); };
      if (std::ranges::any_of(peer.hosted_actors, is_gated)) return false;
    }
    for (const auto& [id, worker] : state_.workers) {
      if (!worker->grant) continue;
      const Grant& grant = *worker->grant;
      if (stuck_.contains(id)) {
        pinned.insert(grant.demand->reservation);
      } else if (&supply_of(state_, *grant.demand) == &supply_of(state_, demand)) {
        best_case.give_back(*grant.bundle, grant.devices);
        if (grant.is_lent) best_case.add_cpus(-grant.bundle->cpus);
      }
    }
    for (const Object* object : state_.reservations) {
      if (demand.reservation != nullptr || pinned.contains(object)) continue;
      for (const Grant& grant : object->reservation()->grants)
        best_case.give_back(*grant.bundle, grant.devices);
    }
    return verdict->second = best_case.shortage(demand.need->bundles) != 0;
  }

  const Worker* stuck_runner_of(const Task& task) const {
    if (task.phase == Task::Phase::deferred || task.phase == Task::Phase::loading) return nullptr;
    const Worker* runner = task.worker != nullptr || task.actor == nullptr ? task.worker : task.actor->worker;
    return runner != nullptr && stuck_.contains(runner->id) && task.rare->deadline == never ? runner
                                                                                            : nullptr;
  }

  bool is_blocked_itself(const Task& task) {
    if (stuck_runner_of(task) != nullptr) return true;
    return task.demand != nullptr && task.phase == Task::Phase::queued && is_starved(*task.demand);
  }

  /// Depth first with a stack of its own, since chains can be long.
  bool can_finish(Task& root) {
    for (std::vector<Task*> stack{&root}; !stack.empty();) {
      Task& task = *stack.back();
      const auto [verdict, is_new] = verdicts_.try_emplace(task.sequence, true);
      const std::vector<Task*> needed = prerequisites_of(task);
      const auto is_unseen = [&](const Task* each) { return !verdicts_.contains(each->sequence); };
      if (is_new && std::ranges::any_of(needed, is_unseen)) {
        std::ranges::copy_if(needed, std::back_inserter(stack), is_unseen);
        continue;
      }
      verdict->second = !is_blocked_itself(task) && std::ranges::all_of(needed, [&](const Task* each) {
        return verdicts_.at(each->sequence);
      });
      stack.pop_back();
    }
    return verdicts_.at(root.sequence);
  }

  bool can_resume(const Worker& worker) {
    const Task* own = worker.sent.front();
    if (own != nullptr && own->rare->deadline != never) return true;
    return std::ranges::any_of(awaited_by(worker),
                               [&](Task* task) { return task == nullptr || can_finish(*task); });
  }

  static std::string name_of(const Worker& worker) {
    return worker.sent.empty() ? "a worker" : "`" + worker.sent.front()->name() + "`";
  }

  std::string explain(const Task& task, const Worker& waiter) const {
    const std::string start = fmt::format("deadlock on node {}: {} waits for {}", state_.config.name,
                                          name_of(waiter), describe_request(task));
    if (const Worker* runner = stuck_runner_of(task)) {
      return fmt::format(
          "{}, whose actor is busy with {}, which waits in turn\n"
          "  return the ref and let the caller wait, raise the actor's `concurrency`, or co_await after "
          "rt::allow_reentry()",
          start, name_of(*runner));
    }
    const Kinds kinds = supply_of(state_, *task.demand).shortage(task.demand->need->bundles);
    std::set<std::string> holders;
    for (const auto& [id, worker] : stuck_) {
      if (worker->grant && ((kinds_in(*worker->grant->bundle) & kinds) != 0 ||
                            worker->grant->demand->reservation != nullptr)) {
        holders.insert(fmt::format("{} ({})", name_of(*worker), describe(*worker->grant->bundle)));
      }
    }
    return fmt::format(
        "{}, which needs {}, held in a cycle by the waiting {}\n"
        "  a waiting task lends its CPUs but nothing else: leave the parents less, or add more",
        start, describe_need(*task.demand->need), join_with_and({holders.begin(), holders.end()}));
  }

  void collect_victims(Task& root, const Worker& waiter,
                       std::map<uint64_t, std::pair<Task*, std::string>>& victims) {
    for (std::vector<Task*> stack{&root}; !stack.empty();) {
      Task& task = *stack.back();
      stack.pop_back();
      if (!visited_.insert(task.sequence).second) continue;
      const bool is_running = task.worker != nullptr && task.worker->sent.front() == &task;
      // A running call that waits for its own result has nothing else to fail.
      const bool waits_for_itself = is_running && task.worker == &waiter && task.result != nullptr;
      if ((!is_running || waits_for_itself) && task.kind != Task::Kind::constructor &&
          is_blocked_itself(task)) {
        victims.try_emplace(task.sequence, &task, explain(task, waiter));
        continue;
      }
      std::ranges::copy(prerequisites_of(task), std::back_inserter(stack));
    }
  }

  State& state_;
  std::map<WorkerId, const Worker*> stuck_;
  std::map<uint64_t, bool> verdicts_;
  std::map<const Demand*, bool> starved_;
  std::set<uint64_t> visited_;
};

}  // namespace

void break_deadlocks(State& state) { DeadlockSearch(state).break_cycles(); }

}  // namespace rt::node
