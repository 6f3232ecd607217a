/// Sending this node's work to others, and taking back what they finish, refuse or lose.
///
/// Tasks wait here, at their owner, and leave only for a node that is thought to have room. That is learnt
/// from the control store a few nodes at a time, and from each task that comes back finished.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

namespace talk = control::talk;

constexpr Duration first_back_off = 20ms;
constexpr Duration longest_back_off = 320ms;
/// After this long, a request may have the CPUs of GPU nodes, and may queue at a node that is busy.
constexpr Duration long_wait = 1s;
/// Past this, a letter leaves out further inline values and its receiver asks for them.
constexpr size_t letter_inline_bytes = limits::mib;
constexpr size_t most_slots_at_once = 1024;
/// Arguments of fewer chunks are not worth following.
constexpr uint64_t followed_from_chunks = 4;
constexpr size_t most_offers_kept = 2 * talk::max_candidates;

size_t copies_in(const Bundle& free, const Bundle& bundle) {
  int64_t copies = most_slots_at_once;
  const auto limit = [&](int64_t has, int64_t needs) {
    copies = needs > 0 ? std::min(copies, has / needs) : copies;
  };
  limit(free.cpus, bundle.cpus);
  limit(free.gpus, bundle.gpus);
  limit(free.memory_bytes, bundle.memory_bytes);
  for (const CustomAmount& item : bundle.custom) limit(free.custom_amount(item.name), item.amount);
  return std::max<int64_t>(copies, 0);
}

void open_slots(Demand& demand, const talk::Place& place, size_t slots, bool adds) {
  const auto found = std::ranges::find(demand.openings, place.owner,
                                       [](const Demand::Opening& each) { return each.place.owner; });
  if (found == demand.openings.end()) return demand.openings.push_back({place, slots});
  found->slots = adds ? found->slots + slots : slots;
}

/// For `guess_room`. A longer list came whole from `rt::nodes`, and is left so.
void remember_offer(Cluster& cluster, const talk::Candidate& node) {
  std::vector<talk::Candidate>& known = cluster.last_nodes;
  if (known.size() > most_offers_kept) return;
  const auto same =
      std::ranges::find(known, node.owner.node, [](const auto& each) { return each.owner.node; });
  if (same != known.end()) return void(*same = node);
  if (known.size() == most_offers_kept) known.erase(known.begin());
  known.push_back(node);
}

/// Stands in for the control store while it is away. A node that turns out to be busy refuses.
void guess_room(State& state, Demand& demand) {
  const Need& need = *demand.need;
  const Bundle& bundle = need.bundles.front();
  for (const talk::Candidate& node : state.cluster.last_nodes) {
    if (demand.openings.size() == talk::max_candidates) break;
    if (node.owner.node == state.config.owner.node || demand.abroad.contains(node.owner)) continue;
    const size_t slots = has_labels(node.labels, node.name, need.labels) ? copies_in(node.total, bundle) : 0;
    // What could run here does not go to a node that may have died unseen, or take a GPU node's CPUs.
    const bool is_safe =
        state.cluster.peers.contains(node.owner) && (node.total.gpus == 0 || bundle.gpus > 0);
    if (slots > 0 && (is_safe || !demand.fits_here))
      open_slots(demand, {node.owner, true, node.name, node.address}, slots, false);
  }
  back_off(state, demand);
}

void on_room(State& state, Demand& demand, const talk::Room& room) {
  const auto has_room = [&](const talk::Candidate& node) {
    return copies_in(node.free, demand.need->bundles.front()) > 0;
  };
  judge(state, demand, room.misfit);
  demand.sample.clear();
  if (!std::exchange(demand.was_refused, false) && std::ranges::any_of(room.candidates, has_room))
    demand.fruitless_questions = 0;
  // In a busy cluster every asker hears of the same gaps, so each refusal halves how many it tries.
  const size_t most_tried =
      std::max<size_t>(talk::max_candidates >> std::min(demand.fruitless_questions, 8U), 2);
  size_t fitting = 0;
  for (const talk::Candidate& node : room.candidates) {
    remember_offer(state.cluster, node);
    const talk::Place& place =
        demand.sample.emplace_back(talk::Place{node.owner, true, node.name, node.address});
    const size_t slots = copies_in(node.free, demand.need->bundles.front());
    if (slots == 0 || fitting == most_tried) continue;
    open_slots(demand, place, slots, false);
    ++fitting;
  }
  if (fitting < talk::max_candidates) back_off(state, demand);
}

void on_planned(State& state, Demand& demand, WeakTask request, const talk::Planned& planned) {
  judge(state, demand, planned.misfit);
  Task* task = request.get();
  if (task == nullptr || task->phase != Task::Phase::queued) return;
  if (planned.places.size() != demand.need->bundles.size()) return back_off(state, demand);
  state.queue.remove(*task);
  task->kind == Task::Kind::gang ? place_gang(state, *task, planned.places, nullptr, 0)
                                 : lease_parts(state, *task, planned.places);
}

void ask_about(State& state, Demand& demand, Task& head) {
  if (demand.is_asking) return;
  if (state.now < demand.next_question)
    return void(state.cluster.next_question = std::min(state.cluster.next_question, demand.next_question));
  const Need& need = *demand.need;
  const bool has_waited = state.now - head.queued_at >= long_wait;
  talk::Question question = talk::FindRoom{need.bundles.front(), need.labels, has_waited};
  if (need.purpose != Need::For::functions) {
    talk::Plan plan{need.bundles, need.strategy, need.labels, {}, has_waited};
    if (need.purpose == Need::For::replacements) {
      for (const Object* part : head.rare->subject->reservation()->parts)
        plan.placed.push_back(part != nullptr ? part->id.owner : Owner{});
    }
    question = std::move(plan);
    // The plan may include this node, so it should not rest on an old report.
    if (state.cluster.has_changed_load) send_heartbeat(state);
  }
  demand.is_asking = true;
  ++demand.users;
  ask(state, std::move(question), [&demand, request = head.weak()](State& later, talk::Answer& answer) {
    demand.is_asking = false;
    demand.has_asked = true;
    --demand.users;
    if (const auto* room = std::get_if<talk::Room>(&answer)) on_room(later, demand, *room);
    if (const auto* planned = std::get_if<talk::Planned>(&answer))
      on_planned(later, demand, request, *planned);
    if (const Task* first = demand.front(false)) report_impossible(later, *first);
  });
}

/// Fills one opening, and sends short tasks ahead as to a worker. False when the demand has no more.
bool fill(State& state, Demand& demand, const Demand::Opening& opening, bool only_wanted) {
  Peer* peer = peer_of(state, opening.place);
  for (size_t sent = 0; peer != nullptr; ++sent) {
    Task* task = demand.front(only_wanted);
    if (task == nullptr) return false;
    const bool is_ahead = sent >= opening.slots;
    if (is_ahead && demand.abroad[peer->owner] >= window_for(*task)) break;
    state.queue.remove(*task);
    forward(state, *task, *peer, is_ahead || window_for(*task) > 1);
  }
  return true;
}

}  // namespace

void back_off(State& state, Demand& demand) {
  const Duration delay =
      std::min(longest_back_off, first_back_off * (1 << std::min(demand.fruitless_questions++, 8U)));
  // Rivals that were refused together must not come back together.
  const uint64_t noise = IdHash::mix(++state.last_number + (uint64_t{number(state.config.owner.node)} << 32));
  demand.next_question = state.now + delay + delay * static_cast<int64_t>(noise % 64) / 128;
}

bool follow_arguments(State& state, Task& task) {
  if (state.is_alone() || task.anchor != nullptr || task.demand->need->strategy == Strategy::spread)
    return false;
  if (std::exchange(task.has_had_first_choice, true)) return false;
  std::map<Owner, uint64_t> bytes{{state.config.owner, 0}};
  for (const Object* argument : task.dependencies) {
    if (argument->body() == nullptr) continue;
    bytes[argument->body()->storage()->offset ? state.config.owner : argument->body()->id.owner] +=
        argument->size();
  }
  const auto [best, size] =
      *std::ranges::max_element(bytes, {}, [](const auto& each) { return each.second; });
  if (size < bytes[state.config.owner] + followed_from_chunks * state.config.chunk_bytes) return false;
  Peer* peer = peer_of(state, best);
  if (peer != nullptr) forward(state, task, *peer, false);
  return peer != nullptr;
}

bool take_turn(State& state, Task& head, bool& must_wait) {
  Demand& demand = *head.demand;
  if (state.is_alone() || head.has_had_first_choice) return false;
  const size_t turn = state.cluster.spread_turn % (demand.sample.size() + 1);
  if (!demand.has_asked || turn == 0) ask_about(state, demand, head);
  must_wait = !demand.has_asked && state.cluster.is_linked;
  if (must_wait) return false;
  ++state.cluster.spread_turn;
  head.has_had_first_choice = true;
  Peer* peer = turn < demand.sample.size() ? peer_of(state, demand.sample[turn]) : nullptr;
  if (peer == nullptr) return false;
  state.queue.remove(head);
  forward(state, head, *peer, false);
  return true;
}

void offload(State& state, Demand& demand, bool only_wanted) {
  if (demand.need->is_for_guests || demand.reservation != nullptr) return;
  if (state.is_alone() && demand.need->purpose != Need::For::replacements) return;
  if (demand.need->purpose == Need::For::functions) {
    if (!state.cluster.is_linked && demand.openings.empty() && demand.front(only_wanted) != nullptr) {
      if (state.now >= demand.next_question) guess_room(state, demand);
      state.cluster.next_question = std::min(state.cluster.next_question, demand.next_question);
    }
    // In order, since the control store puts the best first.
    size_t used = 0;
    for (bool has_more = demand.front(only_wanted) != nullptr; has_more && used < demand.openings.size();
         ++used) {
      has_more = fill(state, demand, demand.openings[used], only_wanted);
    }
    demand.openings.erase(demand.openings.begin(), demand.openings.begin() + static_cast<ptrdiff_t>(used));
  }
  Task* head = demand.front(only_wanted);
  if (head == nullptr) return;
  // It could starve behind small tasks that never leave a gap, so one goes to queue at a busy node.
  if (head->kind == Task::Kind::function && !demand.fits_here && demand.abroad.empty() &&
      !demand.sample.empty() && state.now - head->queued_at >= long_wait) {
    Peer* peer = peer_of(state, demand.sample[state.cluster.spread_turn++ % demand.sample.size()]);
    demand.sample.clear();
    if (peer != nullptr) {
      state.queue.remove(*head);
      return forward(state, *head, *peer, true);
    }
  }
  ask_about(state, demand, *head);
}

letter::Call describe_call(State& state, Peer& to, const Task& task, letter::Enclosures& enclosures) {
  const Function& function = *task.function;
  if (to.known_functions.insert(function.key).second)
    post(state, to, letter::Define{function.key, function.signature, function.name});
  if (task.kind != Task::Kind::method) introduce(state, *task.job, to);

  letter::Call call{task.job->id, function.key, task.level, std::string(as_text(task.arguments.view())),
                    task.arguments_are_stored};
  size_t inline_bytes = 0;
  for (Object* dependency : task.dependencies) {
    letter::Argument& argument =
        call.dependencies.emplace_back(letter::Argument{enclosures.emplace_back(dependency)->id});
    inline_bytes += dependency->data.size();
    if (dependency->is_sealed && inline_bytes <= letter_inline_bytes)
      argument.value = describe_value(*dependency, enclosures);
  }
  for (Object* inner : task.rare->contained) call.contained.push_back(enclosures.emplace_back(inner)->id);
  return call;
}

void forward(State& state, Task& task, Peer& to, bool insists, Object* anchor, uint32_t reserved_bundle) {
  letter::Enclosures enclosures;
  letter::Call call = describe_call(state, to, task, enclosures);
  call.insists = insists;
  call.reserved_bundle = reserved_bundle;
  if (anchor != nullptr) call.anchor = enclosures.emplace_back(anchor)->id;
  if (task.kind == Task::Kind::function) {
    call.bundle = task.demand->need->bundles.front();
    call.labels = task.demand->need->labels;
    ++task.demand->abroad[to.owner];
  } else {
    ++task.actor->forwarded_calls;
  }
  task.phase = Task::Phase::forwarded;
  task.rare.edit().executor = &to;
  task.rare.edit().errand = ++state.last_number;
  to.forwarded.emplace_hint(to.forwarded.end(), task.rare->errand, &task);
  post(state, to,
       letter::Forward{task.rare->errand, task.result->id, std::move(call), task.kind == Task::Kind::method,
                       task.wanted, task.rare->custom_name, task.caller, task.attempt, task.retries,
                       task.rare->timeout, allowance_of(task)},
       enclosures);
}

void take_from_executor(Task& task) {
  Peer& peer = *std::exchange(task.rare.edit().executor, nullptr);
  peer.forwarded.erase(task.rare->errand);
  task.phase = Task::Phase::waiting;
  if (task.kind == Task::Kind::method) {
    --task.actor->forwarded_calls;
  } else if (--task.demand->abroad[peer.owner] == 0) {
    task.demand->abroad.erase(peer.owner);
  }
}

void on_letter(State& state, Peer& from, const letter::Finished& finished) {
  const auto found = from.forwarded.find(finished.errand);
  if (found == from.forwarded.end()) return;
  Task& task = *found->second;
  const bool is_method = task.kind == Task::Kind::method;
  if (is_method && finished.verdict == Verdict::refused)
    return leave_host(state, *task.actor, std::nullopt, &from);
  take_from_executor(task);
  if (!is_method && finished.verdict == Verdict::refused) {
    std::erase_if(task.demand->openings,
                  [&](const Demand::Opening& each) { return each.place.owner == from.owner; });
    // The control store goes on offering the node until its next heartbeat, so asking at once would only
    // bring it back.
    if (task.anchor == nullptr && !std::exchange(task.demand->was_refused, true))
      back_off(state, *task.demand);
    return requeue(state, task);
  }
  if (!is_method && task.anchor == nullptr)
    open_slots(*task.demand, {from.owner, true, from.name, from.address}, 1, true);
  if (task.result == nullptr) {
    if (is_method) send_calls(state, *task.actor);
    return discard(state, task);
  }
  const Stint stint = stint_of(state, finished.age, finished.run_time, finished.pid, from.owner.node);
  if (!is_method && finished.verdict == Verdict::crashed) {
    const FaultKind kind =
        finished.value.fault != FaultKind::none ? finished.value.fault : FaultKind::worker_crashed;
    task.rare.edit().cut_short = stint;
    return retry_or_fail(state, task, kind, finished.value.data);
  }
  Object& result = hold(*task.result);
  seal_as(state, result, finished.value);
  conclude(state, task, stint);
  if (is_method) send_calls(state, *task.actor);
  if (!is_method && result.fault == FaultKind::none) note_run_time(*task.function, finished.run_time);
  archive(state, task, result);
  release(state, result);
}

void on_executor_dead(State& state, Peer& peer) {
  const std::string death = fmt::format("was lost when node {} died", peer.title());
  // Newest first, since each goes back to the front of its line.
  while (!peer.forwarded.empty()) {
    Task& task = *peer.forwarded.rbegin()->second;
    if (task.kind == Task::Kind::method) {
      leave_host(state, *task.actor, Fault{FaultKind::actor_died, "its actor " + death}, &peer);
      continue;
    }
    take_from_executor(task);
    task.result != nullptr ? retry_or_fail(state, task, FaultKind::worker_crashed, death)
                           : discard(state, task);
  }
}

}  // namespace rt::node
