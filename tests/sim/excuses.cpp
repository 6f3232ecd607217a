/// Every error that a program sees must follow from what it asked for or from a fault that was injected.

#include <algorithm>

#include "oracle.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

/// A fuzzed message may carry any number as its kind.
bool has_bit(uint32_t bits, FaultKind kind) {
  return static_cast<int>(kind) < 32 && (bits >> static_cast<int>(kind) & 1U) != 0;
}
bool exceeds(uint32_t count, int32_t limit) { return limit >= 0 && count > static_cast<uint32_t>(limit); }

}  // namespace

void Oracle::on_fault(const Process& process, ObjectId id, FaultKind kind, std::string_view message) {
  ++faults_seen;
  std::set<ObjectId> visited;
  require(is_doomed(process) || has_bit(shortages_, kind) || explains(id, kind, visited), "justified error",
          "nothing explains that {} w{} sees {} fail as {}: {}", process.host.owner(), number(process.id), id,
          name_of(kind), message);
  const Fact& failed = fact(id);
  const bool may_vanish = losses() > 0 || shortages_ != 0 || is_over(failed.job) || is_doomed(process);
  require(failed.nonce == 0 || may_vanish, "one result", "object {} had a value, and now fails as {}: {}", id,
          name_of(kind), message);
}

void Oracle::on_no_room(const Process& process, FaultKind kind, std::string_view message) {
  ++faults_seen;
  require(is_doomed(process) || has_bit(shortages_, kind), "justified error",
          "nothing explains that {} w{} is refused with {}: {}", process.host.owner(), number(process.id),
          name_of(kind), message);
}

bool Oracle::explains(ObjectId id, FaultKind kind, std::set<ObjectId>& visited) {
  if (!visited.insert(id).second) return false;
  const Fact& subject = fact(id);
  if (explains_alone(id, subject, kind)) return true;
  const auto explains_it = [&](ObjectId other) { return explains(other, kind, visited); };
  if (std::ranges::any_of(subject.needs, explains_it)) return true;
  return subject.kind == Fact::Kind::actor && std::ranges::any_of(actor(id).group, explains_it);
}

bool Oracle::explains_alone(ObjectId id, const Fact& fact, FaultKind kind) {
  if (has_bit(fact.excuses, kind)) return true;
  const uint32_t recent_losses = losses() - fact.losses_at_birth;
  switch (kind) {
    case FaultKind::task_error: return fact.throws;
    case FaultKind::cancelled: return is_over(fact.job);
    case FaultKind::object_lost: return may_be_lost(id, fact);
    case FaultKind::worker_crashed:
      return fact.kind == Fact::Kind::task && exceeds(fact.interruptions + recent_losses, fact.retries);
    case FaultKind::timeout:
      return fact.timeout > Duration::zero() && world_.timeline.now() - fact.timeout >= fact.first_start;
    case FaultKind::unschedulable:
      return fact.is_impossible ||
             (fact.bundle != nullptr && (drains_ > 0 || (fact.is_choosy && losses() > 0)));
    case FaultKind::actor_died:
      if (fact.kind == Fact::Kind::actor) return may_be_dead(id);
      return fact.kind == Fact::Kind::call && exceeds(fact.interruptions + recent_losses, fact.retries);
    default: return false;
  }
}

bool Oracle::may_be_dead(ObjectId id) {
  const Fact& self = fact(id);
  const bool has_lost_job = !actor(id).is_detached && is_over(self.job);
  const bool may_lack_arguments = shortages_ != 0 || (losses() > 0 && !self.needs.empty());
  return self.excuses != 0 || self.throws || has_lost_job || is_gone(id.owner) || may_lack_arguments ||
         (actor(id).is_detached && world_.has_stopped_detached) ||
         exceeds(self.interruptions + losses() - self.losses_at_birth, actor(id).restarts);
}

bool Oracle::may_be_lost(ObjectId id, const Fact& fact) {
  if (is_gone(id.owner)) return true;
  // A put stays with its owner, and a small result returns to it.
  if (losses() == fact.losses_at_birth || fact.kind == Fact::Kind::put) return false;
  if (fact.kind == Fact::Kind::actor || fact.kind == Fact::Kind::reservation) return false;
  if (fact.kind != Fact::Kind::task) return fact.is_large;
  const bool has_ample_lineage = world_.scenario.machines.front().lineage_bytes >= limits::mib;
  const bool can_run_again = has_ample_lineage && !is_over(fact.job) &&
                             !exceeds(fact.interruptions + losses() - fact.losses_at_birth, fact.retries);
  if (!can_run_again) return fact.is_large;
  // Lineage must not keep an actor or a reservation alive, and a ref inside a value might be either.
  const auto bars_lineage = [&](ObjectId need) {
    return this->fact(need).kind == Fact::Kind::reservation || this->fact(need).has_refs;
  };
  return fact.is_large && (fact.has_refs || std::ranges::any_of(fact.needs, bars_lineage));
}

}  // namespace rt::sim
