/// Checks the node's accounts from scratch, for the simulator.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

class Recount {
 public:
  explicit Recount(const State& state) : state_(state), supply_(state.config) {
    for (const auto& [id, object] : state.objects) count(*object);
    for (const auto& [id, worker] : state.workers) count(*worker);
    for (const auto& [owner, peer] : state.cluster.peers) count(peer);
    const Store& store = state.store;
    for (const auto* list : {&state.sealed, &state.unheld, &store.failed_bodies, &store.to_rebuild})
      add_all(*list);
    for (const auto& [until, body] : store.lingering) add(body);
    for (const auto& [file, work] : store.disk_work) add(work.body);
    for (const RoomRequest& request : store.room_requests) add(request.body);
    for (const Load& load : store.loads) {
      add(load.object);
      add_all(load.pinned);
    }
  }

  std::string verdict() const {
    for (const auto& [id, object] : state_.objects) {
      const uint32_t found = holds_.contains(object) ? holds_.at(object) : 0;
      if (found != object->holds)
        return fmt::format("object {} counts {} holds and has {}", to_string(id), object->holds, found);
    }
    if (holds_.size() != state_.objects.size()) return "something holds an object that has been freed";
    if (tasks_.size() != state_.task_pool.in_use())
      return fmt::format("{} tasks exist and {} can be reached", state_.task_pool.in_use(), tasks_.size());
    if (arena_bytes_ != state_.store.arena.used_bytes()) return "the arena's blocks do not add up";
    Supply books = state_.supply;
    for (const Grant* grant : grants_) {
      books.give_back(*grant->bundle, grant->devices);
      if (grant->is_lent) books.add_cpus(-grant->bundle->cpus);
    }
    if (books.remaining() != supply_.remaining()) {
      return fmt::format("what is free and what is granted make {}, and the node has {}",
                         describe(books.remaining()), describe(supply_.remaining()));
    }
    return {};
  }

 private:
  void add(const Object* object) {
    if (object != nullptr) ++holds_[object];
  }
  template <class Objects>
  void add_all(const Objects& objects) {
    for (const Object* object : objects) add(object);
  }

  void count(const Grant& grant) {
    add(grant.demand->reservation);
    if (grant.demand->reservation == nullptr) grants_.push_back(&grant);
  }

  void count(const Task* task) {
    if (task == nullptr || !tasks_.insert(task).second) return;
    add(task->result);
    add(task->anchor);
    for (const auto* objects : {&task->dependencies, &task->rare->contained, &task->rare->pinned})
      add_all(*objects);
    if (task->kind == Task::Kind::reservation && task->guest()) add(task->rare->subject);
  }

  void count(const Actor& actor) {
    count(actor.constructor);
    if (actor.gang) count(actor.gang->request);
    if (actor.host != actor.handle) add(actor.host);
    if (actor.grant) count(*actor.grant);
    add(actor.saved);
    for (const Actor::Unconfirmed& outcome : actor.unconfirmed) add(outcome.result);
    if (actor.role == Actor::Role::hosted && actor.phase != Actor::Phase::dead) add(actor.handle);
  }

  void count(const Object& object) {
    add_all(object.rare->contained);
    if (object.body() != &object) add(object.body());
    if (object.storage() && object.storage()->transfer) add(&object);
    if (object.storage() && object.storage()->offset)
      arena_bytes_ += Allocator::footprint(object.storage()->size);
    if (object.naming() != nullptr) add(&object);
    if (object.extras() && object.extras()->stream) {
      add_all(object.extras()->stream->items);
      add_all(object.extras()->stream->takers);
    }
    count(object.task);
    count(object.rare->lineage);
    if (object.actor()) count(*object.actor());
    if (!object.reservation()) return;
    count(object.reservation()->request);
    for (const Grant& grant : object.reservation()->grants) count(grant);
    for (const Object* part : object.reservation()->parts) add(part == &object ? nullptr : part);
    for (const auto& [index, part] : object.reservation()->offered) add(part);
  }

  void count(const Worker& worker) {
    for (const auto& [id, count] : worker.holds) holds_[find_object(state_, id)] += count;
    for (const auto& [id, body] : worker.pins) add(body);
    for (const auto& [offset, size] : worker.unsealed_blocks) arena_bytes_ += Allocator::footprint(size);
    for (const Task* task : worker.sent.items()) count(task);
    for (const auto& [ticket, task] : worker.deferred) count(task);
    if (worker.grant) count(*worker.grant);
  }

  void count(const Peer& peer) {
    for (const auto& [id, object] : peer.borrowed) add(object);
    for (const auto& [errand, task] : peer.forwarded) count(task);
    for (const Peer::Mail& mail : peer.outbox) add_all(mail.held);
    for (const Peer::Mail& mail : peer.inbox) add_all(mail.held);
  }

  const State& state_;
  Supply supply_;
  std::map<const Object*, uint32_t> holds_;
  std::set<const Task*> tasks_;
  std::vector<const Grant*> grants_;
  uint64_t arena_bytes_ = 0;
};

}  // namespace

std::string audit(const State& state) { return Recount(state).verdict(); }

Census census_of(const State& state) {
  Census census{state.objects.size(),     state.task_pool.in_use(),
                state.workers.size(),     state.jobs.size(),
                state.store.spill_files,  state.config.store_bytes - store_free_bytes(state),
                state.store.archive_bytes};
  for (const auto& [owner, peer] : state.cluster.peers)
    census.letters += peer.outbox.size() + peer.inbox.size();
  census.peers = state.cluster.peers.size();
  return census;
}

}  // namespace rt::node
