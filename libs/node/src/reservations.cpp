/// Reservations. One that fits here is held here. Otherwise its owner leases a part for each bundle, from the
/// nodes that the control store proposes, and gives them all back if one is refused: nobody holds and waits
/// for long.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

void end_round(State& state, Reservation& reservation) {
  reservation.round = 0;
  reservation.asked.clear();
  for (const auto& [index, part] : std::exchange(reservation.offered, {})) release(state, *part);
}

void drop_reservation_request(State& state, Reservation& reservation) {
  end_round(state, reservation);
  Task* request = std::exchange(reservation.request, nullptr);
  if (request == nullptr) return;
  if (request->phase == Task::Phase::queued) state.queue.remove(*request);
  request->rare->subject->task = nullptr;
  discard(state, *request);
}

void try_again(State& state, Reservation& reservation) {
  end_round(state, reservation);
  back_off(state, *reservation.request->demand);
  state.queue.add(*reservation.request, Queue::At::front);
}

Task& new_request(State& state, Object& handle, Job& job) {
  Task& task = new_task(state, Task::Kind::reservation, &job, nullptr);
  task.rare.edit().subject = &handle;
  // The cap on blocked workers is about tasks.
  task.wanted = true;
  task.level.job_priority = job.spec.priority;
  handle.reservation()->request = &task;
  if (!handle.is_sealed) handle.task = &task;
  return task;
}

/// A part is held by its guest until the answer holds it.
void answer_lease(State& state, Task& task, bool is_granted) {
  Object& part = *task.rare->subject;
  const letter::Leased answer{task.guest()->id, task.guest()->errand, static_cast<uint32_t>(task.attempt),
                              is_granted ? part.id : ObjectId{}};
  post(state, task.guest()->owner, answer, is_granted ? letter::Enclosures{&part} : letter::Enclosures{});
  drop_reservation_request(state, *part.reservation());
  release(state, part);
}

}  // namespace

void on_reserve(State& state, Worker& worker, const ipc::Reserve& reserve) {
  const bool is_flawed =
      std::ranges::any_of(reserve.bundles, [](const Bundle& each) { return !each.flaw().empty(); });
  if (is_flawed || reserve.bundles.empty() || reserve.bundles.size() > limits::group_members ||
      reserve.strategy > Strategy::strict_spread) {
    ipc::Decoder::malformed();
  }
  Object& handle = create_object(state, worker, reserve.id);
  as_handle(state, handle).reservation =
      std::make_unique<Reservation>(Reservation{reserve.bundles, reserve.strategy, reserve.labels});
  if (reserve.name.empty()) return request_reservation(state, handle);
  hold(handle).more().naming = {.name = std::string(reserve.name),
                                .is_detached = reserve.detached,
                                .creator = worker.id,
                                .request = reserve.request};
  claim_name(state, handle);
}

void request_reservation(State& state, Object& handle) {
  Reservation& reservation = *handle.reservation();
  Task& task = new_request(state, handle, *find_job(state, handle.job));
  Need& need = begin_need(state, task, handle.is_sealed ? Need::For::replacements : Need::For::reservations);
  need.bundles = reservation.bundles;
  need.strategy = reservation.strategy;
  need.labels = reservation.labels;
  attach_demand(state, task, need);
  on_resolved(state, task, nullptr);
}

void grant_reservation(State& state, Task& task) {
  Object& handle = *task.rare->subject;
  Reservation& reservation = *handle.reservation();
  for (const Bundle& bundle : task.demand->need->bundles) {
    const Grant& grant = reservation.grants.emplace_back(take_grant(state, *task.demand, bundle));
    reservation.supplies.emplace_back(bundle, grant.devices);
  }
  state.reservations.push_back(&handle);
  seal(state, handle);
  if (task.guest()) return answer_lease(state, task, true);
  drop_reservation_request(state, reservation);
  answer_seekers(state, handle);
}

void lease_parts(State& state, Task& task, const std::vector<control::talk::Place>& places) {
  Reservation& reservation = *task.rare->subject->reservation();
  task.phase = Task::Phase::forwarded;
  reservation.round = ++state.last_number;
  reservation.parts.resize(reservation.bundles.size());
  for (uint32_t index = 0; index < places.size(); ++index) {
    if (reservation.parts[index] != nullptr) continue;
    Peer* peer = peer_of(state, places[index]);
    if (peer == nullptr) return try_again(state, reservation);
    introduce(state, *task.job, *peer);
    const letter::Call call{.job = task.job->id,
                            .level = task.level,
                            .bundle = reservation.bundles[index],
                            .labels = reservation.labels,
                            .insists = true};
    post(state, *peer, letter::Lease{task.rare->subject->id, reservation.round, index, call});
    reservation.asked[index] = peer->owner;
  }
}

void on_letter(State& state, Peer& from, const letter::Lease& lease) {
  Job* job = find_job(state, lease.call.job);
  if (job == nullptr || job->outcome || !lease.call.bundle.flaw().empty())
    return post(state, from, letter::Leased{lease.id, lease.round, lease.index});
  Object& part = create_own_object(state, job->id);
  as_handle(state, part).reservation =
      std::make_unique<Reservation>(Reservation{.bundles = {lease.call.bundle}, .is_part = true});
  Task& task = new_request(state, part, *job);
  task.rare.edit().guest = {from.owner, lease.round, lease.id, lease.call.insists};
  task.attempt = lease.index;
  attach_demand(state, task, guest_need(state, task, lease.call, Need::For::reservations));
  on_resolved(state, task, nullptr);
}

void refuse_lease(State& state, Task& task) { answer_lease(state, task, false); }

void on_letter(State& state, Peer&, const letter::Leased& leased) {
  Object* handle = find_object(state, leased.id);
  Reservation* reservation = handle != nullptr ? handle->reservation() : nullptr;
  if (reservation == nullptr || leased.round == 0 || reservation->round != leased.round) return;
  if (!reservation->asked.contains(leased.index) || reservation->offered.contains(leased.index)) return;
  if (!leased.part) return try_again(state, *reservation);
  reservation->offered[leased.index] = &hold(state, leased.part);
  if (reservation->offered.size() < reservation->asked.size()) return;

  for (const auto& [index, part] : std::exchange(reservation->offered, {})) reservation->parts[index] = part;
  reservation->request->demand->fruitless_questions = 0;
  drop_reservation_request(state, *reservation);
  if (!handle->is_sealed) seal(state, *handle);
  answer_seekers(state, *handle);
  if (std::ranges::count(reservation->parts, nullptr) > 0) request_reservation(state, *handle);
}

void end_reservation(State& state, Object& handle, const Fault& cause) {
  Reservation& reservation = *handle.reservation();
  if (reservation.failure) return;
  reservation.failure = cause;
  if (reservation.request != nullptr && reservation.request->guest())
    return refuse_lease(state, *reservation.request);
  drop_reservation_request(state, reservation);
  for (Object*& part : reservation.parts) part == &handle ? void(part = nullptr) : drop(state, part);
  if (!state.owns(handle.id)) return;
  if (!handle.is_sealed) seal(state, handle, cause.kind, cause.message);
  answer_seekers(state, handle);
  give_up_name(state, handle, cause);
}

void on_reservation_peer_dead(State& state, Object& handle, Owner dead) {
  Reservation& reservation = *handle.reservation();
  if (reservation.failure) return;
  if (handle.id.owner == dead) {
    return end_reservation(
        state, handle,
        {FaultKind::object_lost,
         fmt::format("node {}, which owned the reservation, has died", number(dead.node))});
  }
  if (std::ranges::any_of(reservation.asked, [&](const auto& each) { return each.second == dead; }))
    try_again(state, reservation);
  bool has_lost = false;
  for (Object*& part : reservation.parts) {
    if (part == nullptr || part->id.owner != dead) continue;
    reservation.stale_part = part->id;
    drop(state, part);
    has_lost = true;
  }
  if (!has_lost || !state.owns(handle.id) || reservation.request != nullptr) return;
  notify(state, *find_job(state, handle.job),
         fmt::format("a reservation lost bundles with node {}; placing them again", number(dead.node)));
  request_reservation(state, handle);
}

}  // namespace rt::node
