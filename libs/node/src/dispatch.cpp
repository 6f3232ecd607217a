/// Chooses what starts next, and which short tasks are sent ahead to workers that are still busy.

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

/// A worker is sent at most about this much work ahead, which bounds what another could have done sooner.
constexpr Duration work_sent_ahead = 1ms;
constexpr size_t tasks_sent_ahead = 256;
constexpr size_t task_bytes_sent_ahead = 128 * limits::kib;
/// Tasks that ask for no CPU would otherwise each get a process.
constexpr size_t running_tasks_per_cpu = 100;
/// How many of the requests that do not fit are checked for being starved, in one dispatch.
constexpr size_t most_protected = 4;

size_t whole_cpus(const State& state) { return std::max<Amount>(1, state.config.total.cpus / one_unit); }

/// Keeps later work off the kinds of resource that an earlier request is about to get.
struct Barrier {
  const Supply* supply = nullptr;
  Kinds kinds = 0;
};

/// Stored arguments are pinned once a task is sent, and one that spreads has a turn to take first.
bool is_light(const Task& task) {
  const bool has_turn = task.demand->need->strategy == Strategy::spread && !task.has_had_first_choice;
  return !has_turn && !has_stored_arguments(task) && has_arguments_at_hand(task);
}

/// Spreading needs the control store's plan, unless there is nowhere else.
bool may_start_here(const State& state, const Demand& demand) {
  const Need& need = *demand.need;
  if (demand.reservation != nullptr) return true;
  if (!demand.fits_here || need.purpose == Need::For::replacements) return false;
  if (state.cluster.is_draining) return !need.is_for_guests && need.purpose == Need::For::functions;
  const bool spreads = need.strategy == Strategy::spread || need.strategy == Strategy::strict_spread;
  return need.purpose == Need::For::functions || !spreads || state.is_alone();
}

bool takes_more(const Worker& worker, const Demand& demand) {
  return worker.grant->demand == &demand && worker.is_brisk && !worker.blocked &&
         worker.recalls_pending == 0 && worker.phase == Worker::Phase::serving && !worker.sent.empty() &&
         window_for(*worker.sent.front()) > 1;
}

void send_ahead(State& state, Demand& demand) {
  const size_t takers =
      std::ranges::count_if(state.busy, [&](Worker* worker) { return takes_more(*worker, demand); });
  if (takers == 0) return;
  const Level level = demand.front(false)->level;
  const size_t share = (demand.queued + takers - 1) / takers;
  for (Worker* worker : state.busy) {
    if (!takes_more(*worker, demand)) continue;
    for (size_t count = 0; count < share && worker->sent_bytes < task_bytes_sent_ahead; ++count) {
      Task* task = demand.front(false);
      if (task == nullptr || task->level != level || !is_light(*task)) break;
      if (worker->sent.size() >= window_for(*task)) break;
      state.queue.remove(*task);
      send_task(state, *worker, *task);
    }
  }
}

/// One that is being killed keeps the tasks that it has finished since, and no recall would ever shorten its
/// line.
bool has_tasks_ahead(const Worker& worker) {
  return worker.sent.size() > 1 && worker.recalls_pending == 0 && worker.phase == Worker::Phase::serving;
}

/// Small tasks may pass a large one that cannot start, until they are all that stands in its way.
bool is_starved_by_later_tasks(State& state, const Task& head) {
  const Supply& supply = supply_of(state, *head.demand);
  std::optional<Supply> without_them;
  for (const Worker* worker : state.busy) {
    if (worker->blocked || worker->sent.empty() || !precedes(head, *worker->sent.back())) continue;
    if (&supply_of(state, *worker->grant->demand) != &supply) continue;
    if (!without_them) without_them = supply;
    without_them->give_back(*worker->grant->bundle, worker->grant->devices);
  }
  return without_them && without_them->shortage(head.demand->need->bundles) == 0;
}

/// Priorities are exact: nothing that was merely sent ahead starts before a task of a higher level.
void recall_lower_levels(State& state, const Task& head, bool from_all_demands) {
  for (Worker* worker : state.busy) {
    if (!has_tasks_ahead(*worker) || worker->sent.back()->level >= head.level) continue;
    if (from_all_demands || worker->grant->demand == head.demand) recall(state, *worker);
  }
}

/// Takes tasks back from the worker that has most, if they could be running elsewhere.
void share_out(State& state) {
  Worker* fullest = nullptr;
  for (Worker* worker : state.busy) {
    if (!has_tasks_ahead(*worker) || (fullest != nullptr && fullest->sent.size() >= worker->sent.size()))
      continue;
    const Demand& demand = *worker->grant->demand;
    const bool has_room = supply_of(state, demand).shortage(*worker->grant->bundle) == 0;
    if (demand.queued == 0 && has_room && (demand.need->bundles[0].cpus > 0 || !state.idle.empty()))
      fullest = worker;
  }
  // With others waiting, the free resources are being kept for them, and the tasks would only come back.
  if (fullest != nullptr && std::ranges::all_of(state.queue.active(), [&](const Demand* other) {
        return is_routed(*other) || !other->fits_here ||
               !is_starved_by_later_tasks(state, *other->front(false));
      })) {
    fullest->is_brisk = false;
    recall(state, *fullest);
  }
}

/// Past the cap an empty bundle still takes one task, since the blocked workers may be waiting for its
/// reservation to end.
bool is_capped(State& state, const Demand& demand) {
  return demand.reservation == nullptr || std::ranges::any_of(state.busy, [&](const Worker* worker) {
           return &supply_of(state, *worker->grant->demand) == &supply_of(state, demand);
         });
}

void start(State& state, Task& task) {
  state.queue.remove(task);
  if (task.kind == Task::Kind::gang) return start_gang(state, task);
  if (task.kind == Task::Kind::reservation) return grant_reservation(state, task);
  Grant grant = take_grant(state, *task.demand, task.demand->need->bundles.front());
  deliver(state, lease_worker(state, *task.job, std::move(grant)), task);
}

}  // namespace

size_t window_for(const Task& task) {
  const Duration usual = std::max<Duration>(task.function->usual_run_time, 1ns);
  return std::min<size_t>(work_sent_ahead / usual, tasks_sent_ahead);
}

bool too_many_blocked(const State& state) {
  const uint32_t chosen = state.config.max_blocked_workers;
  return state.blocked_task_workers >= (chosen > 0 ? chosen : std::max<size_t>(16, 4 * whole_cpus(state)));
}

void dispatch(State& state) {
  const bool only_wanted = too_many_blocked(state);
  std::vector<Task*>& heads = state.scratch_heads;
  const auto later = [](const Task* a, const Task* b) { return precedes(*b, *a); };
  const auto offer = [&](const Demand& demand) {
    Task* head = demand.front(only_wanted && is_capped(state, demand));
    if (head == nullptr) return;
    heads.push_back(head);
    std::ranges::push_heap(heads, later);
  };
  state.cluster.next_question = never;
  // First, since failing placed work can end more than its own demand's.
  if (std::ranges::any_of(state.queue.active(), [](const Demand* demand) { return is_routed(*demand); })) {
    for (Demand* demand : std::vector(state.queue.active())) {
      if (demand->queued > 0 && is_routed(*demand)) route_placed(state, *demand);
    }
  }
  for (const Demand* demand : state.queue.active()) {
    if (!is_routed(*demand)) offer(*demand);
  }

  std::array<Barrier, most_protected> barriers;
  size_t unfit = 0;
  while (!heads.empty()) {
    std::ranges::pop_heap(heads, later);
    Task& head = *heads.back();
    heads.pop_back();
    Demand& demand = *head.demand;
    if (demand.need->strategy == Strategy::spread && head.kind == Task::Kind::function &&
        demand.reservation == nullptr) {
      bool must_wait = false;
      const bool has_left = take_turn(state, head, must_wait);
      if (has_left) offer(demand);
      if (has_left || must_wait) continue;
    }
    const Supply& supply = supply_of(state, demand);
    const Kinds used = kinds_in(demand.need->bundles.front());
    const auto bars = [&](const Barrier& barrier) {
      return barrier.supply == &supply && (barrier.kinds & used) != 0;
    };
    if (!may_start_here(state, demand) || std::ranges::any_of(barriers, bars)) {
      offload(state, demand, only_wanted);
      continue;
    }

    const Kinds missing = supply.shortage(demand.need->bundles);
    const bool is_function = head.kind == Task::Kind::function;
    const size_t most_busy = state.blocked_task_workers + running_tasks_per_cpu * whole_cpus(state);
    if (missing == 0 && (!is_function || state.busy.size() < most_busy)) {
      start(state, head);
      offer(demand);
      continue;
    }
    const bool has_rivals =
        std::ranges::any_of(state.busy, [&](Worker* each) { return each->grant->demand != &demand; });
    const bool is_starved = unfit < most_protected && has_rivals && is_starved_by_later_tasks(state, head);
    if (is_starved) barriers[unfit] = {&supply, missing};
    ++unfit;
    recall_lower_levels(state, head, is_starved);
    if (is_function && !only_wanted) send_ahead(state, demand);
    offload(state, demand, only_wanted);
  }
  if (!only_wanted) share_out(state);
}

void mark_wanted(State& state, const Object& object) {
  if (object.task != nullptr) return mark_wanted(state, *object.task);
  if (!object.actor() || !object.actor()->gang || object.actor()->gang->request == nullptr) return;
  for (const Object* argument : object.actor()->gang->request->dependencies) {
    if (argument->task != nullptr) mark_wanted(state, *argument->task);
  }
}

void mark_wanted(State& state, Task& task) {
  std::vector<Task*> pending;
  const auto add = [&](const Object* object) {
    if (object->task != nullptr && !object->task->wanted) pending.push_back(object->task);
  };
  for (Task* next = &task; next != nullptr;) {
    Task& each = *next;
    const bool is_in_queue = each.phase == Task::Phase::queued && each.kind != Task::Kind::method;
    if (is_in_queue && !each.wanted) {
      state.queue.remove(each);
      each.wanted = true;
      state.queue.add(each, Queue::At::back);
    } else if (!std::exchange(each.wanted, true)) {
      if (each.rare->executor != nullptr)
        post(state, *each.rare->executor, letter::Steer{each.rare->errand, letter::Steer::To::urge});
      for (const Object* dependency : each.dependencies) add(dependency);
      if (each.kind == Task::Kind::method && each.phase == Task::Phase::waiting &&
          each.in_line.previous != nullptr) {
        pending.push_back(each.in_line.previous);
      }
      if (each.actor != nullptr && each.actor->gang && each.actor->gang->request != nullptr) {
        for (const Object* argument : each.actor->gang->request->dependencies) add(argument);
      }
    }
    next = pending.empty() ? nullptr : pending.back();
    if (next != nullptr) pending.pop_back();
  }
}

}  // namespace rt::node
