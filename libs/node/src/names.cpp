/// The names of actors and reservations, which the control store hands out.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {
namespace {

using control::talk::Holder;

bool has_ended(const Object& handle) {
  return handle.actor() ? handle.actor()->phase == Actor::Phase::dead
                        : handle.reservation() && handle.reservation()->failure;
}

/// Of another node's, only a death that is known here counts.
bool is_gone(const State& state, ObjectId id) {
  const Object* handle = find_object(state, id);
  if (!state.owns(id)) return is_dead(state, id.owner) || (handle != nullptr && has_ended(*handle));
  return handle == nullptr || has_ended(*handle) || handle->naming() == nullptr;
}

void answer_worker(State& state, WorkerId to, ipc::RequestId request, const Fault& fault,
                   ObjectId handle = {}) {
  Worker* worker = find_worker(state, to);
  if (worker == nullptr) return;
  if (handle) give_hold(*worker, hold(state, handle));
  state.out.send(to, ipc::Answer{request, fault.kind, fault.message, 0, handle});
}

std::string kind_of(const std::string& class_name) {
  return class_name.empty() ? "a reservation" : "a `" + class_name + "`";
}

Fault wrong_class(const std::string& name, const Holder& holder, const std::string& expected) {
  return {FaultKind::type_mismatch, fmt::format("what is named \"{}\" is {}, not {}", name,
                                                kind_of(holder.class_name), kind_of(expected))};
}

void release_name(State& state, const std::string& name, ObjectId id) {
  ask(state, control::talk::Release{name, id}, nullptr);
}

void end_named(State& state, Object& handle, const Fault& cause) {
  handle.actor() ? end_actor(state, *handle.actor(), cause, Ending::abrupt)
                 : end_reservation(state, handle, cause);
}

void on_name_won(State& state, Object& handle, Job* own_job) {
  Naming& naming = *handle.naming();
  naming.is_won = true;
  answer_worker(state, naming.creator, std::exchange(naming.request, 0), {});
  if (own_job != nullptr) {
    handle.job = own_job->id;
    if (handle.actor()) handle.actor()->job = handle.actor()->constructor->job = own_job;
  }
  handle.actor() ? on_member_named(state, *std::shared_ptr(handle.actor()->gang))
                 : request_reservation(state, handle);
}

void on_name_taken(State& state, Object& handle, const Holder& holder) {
  Naming& naming = *handle.naming();
  Fault refusal{FaultKind::name_taken, fmt::format("the name \"{}\" is taken, by {}\n"
                                                   "  use get_or_spawn or find to share it, or end it first",
                                                   naming.name, kind_of(holder.class_name))};
  if (naming.get_if_exists && holder.class_name == naming.class_name) {
    answer_worker(state, naming.creator, std::exchange(naming.request, 0), {}, holder.id);
  } else if (naming.get_if_exists) {
    refusal = wrong_class(naming.name, holder, naming.class_name);
  }
  end_named(state, handle, refusal);
}

void on_claimed(State& state, const control::talk::Claim& claim, const JobSpec& spec,
                const std::optional<Holder>& holder) {
  const bool has_won = holder && holder->id == claim.holder.id;
  Job* own_job =
      has_won && holder->job != claim.holder.job ? &start_job(state, holder->job, spec, true) : nullptr;
  if (is_gone(state, claim.holder.id)) {
    if (has_won) release_name(state, claim.name, claim.holder.id);
    if (own_job != nullptr)
      end_job(state, *own_job, {JobState::stopped, 0, "it ended before it had its name"});
    return;
  }
  Object& handle = *find_object(state, claim.holder.id);
  if (has_won) return on_name_won(state, handle, own_job);
  if (!holder) return end_named(state, handle, {FaultKind::cancelled, "its job is ending"});
  // A rival that has just ended gives up the name soon, if it has not yet.
  is_gone(state, holder->id) ? claim_name(state, handle) : on_name_taken(state, handle, *holder);
}

}  // namespace

void claim_name(State& state, Object& handle) {
  const Naming& naming = *handle.naming();
  const control::talk::Claim claim{
      naming.name, {handle.id, naming.class_name, handle.job}, naming.is_detached};
  const JobSpec spec = naming.is_detached ? find_job(state, handle.job)->spec : JobSpec{};
  ask(state, claim, [claim, spec](State& later, control::talk::Answer& answer) {
    on_claimed(later, claim, spec, std::get<control::talk::Named>(answer).holder);
  });
}

void give_up_name(State& state, Object& handle, const Fault& cause) {
  if (handle.naming() == nullptr) return;
  const Naming naming = *std::exchange(handle.extras()->naming, std::nullopt);
  if (naming.request != 0) answer_worker(state, naming.creator, naming.request, cause);
  release(state, handle);
  if (!naming.is_won) return;
  release_name(state, naming.name, handle.id);
  Job* own_job = naming.is_detached ? find_job(state, handle.job) : nullptr;
  if (own_job != nullptr && !own_job->outcome)
    state.cluster.jobs_to_end.emplace_back(own_job->id, cause.message);
}

void on_find(State& state, const Worker& worker, const ipc::Find& find) {
  const auto respond = [name = std::string(find.name), class_name = std::string(find.class_name),
                        asker = worker.id,
                        request = find.request](State& later, control::talk::Answer& answer) {
    const std::optional<Holder>& holder = std::get<control::talk::Named>(answer).holder;
    if (!holder || is_gone(later, holder->id)) {
      const std::string message =
          fmt::format("no {} is named \"{}\"", class_name.empty() ? "reservation" : "living actor", name);
      return answer_worker(later, asker, request, {FaultKind::not_found, message});
    }
    if (holder->class_name != class_name)
      return answer_worker(later, asker, request, wrong_class(name, *holder, class_name));
    answer_worker(later, asker, request, {}, holder->id);
    // So that a Kill is taken as its release.
    Object* handle = find_object(later, holder->id);
    if (handle != nullptr && class_name.empty() && !handle->reservation())
      as_handle(later, *handle).reservation = std::make_unique<Reservation>();
  };
  ask(state, control::talk::Find{std::string(find.name)}, respond);
}

}  // namespace rt::node
