/// The promises about values and about what runs. Those about errors are in excuses.cpp.

#include "oracle.hpp"

#include "world.hpp"

namespace rt::sim {

Fact& Oracle::add(const Process& creator, ObjectId id, Fact fact) {
  fact.job = creator.assignment.job;
  // A node that has crashed takes work until the others hear of it.
  fact.losses_at_birth = world_.settled_losses();
  return facts_[id] = std::move(fact);
}

Fact& Oracle::fact(ObjectId id) {
  const auto found = facts_.find(id);
  require(found != facts_.end(), "protocol", "nobody made object {}", id);
  return found->second;
}

void Oracle::on_node_gone(Owner owner) {
  if (gone_.insert(owner).second) world_.on_loss(owner);
}

void Oracle::on_interrupted(Process& process, bool for_memory) {
  std::vector<ObjectId> victims = process.tasks_at_risk();
  if (process.actor) victims.push_back(process.actor);
  for (const ObjectId id : std::set(victims.begin(), victims.end())) {
    if (!id) continue;
    ++fact(id).interruptions;
    if (for_memory) fact(id).excuse(FaultKind::out_of_memory);
  }
}

Instant Oracle::on_job_over(JobId job) {
  return ended_jobs_.emplace(job, world_.timeline.now()).first->second;
}

bool Oracle::is_over(JobId job) const {
  const auto home = homes_.find(job);
  return ended_jobs_.contains(job) || (home != homes_.end() && is_gone(home->second));
}

bool Oracle::is_doomed(const Process& process) const {
  return is_gone(process.host.owner()) || is_over(process.assignment.job);
}

void Oracle::on_start(Process& process, ObjectId id, const ipc::Run& run) {
  Fact& started = fact(id);
  started.first_start = std::min(started.first_start, world_.timeline.now());
  ++started.starts;
  const node::Config& config = process.host.config();
  require(!started.is_impossible && has_labels(config.labels, config.name, started.labels), "placement",
          "{} runs on {}, which does not suit it", id, config.name);
  if (started.kind == Fact::Kind::call) return check_call(process, id, started);

  if (run.actor) {
    ++actors_started;
    ActorFact& self = actor(id);
    // Moving off a node that drains is free, and so is a life that its owner never heard of.
    const uint32_t free_lives = losses() - started.losses_at_birth + (self.restarts > 0 ? drains_ : 0);
    require(self.restarts < 0 || started.starts <= self.restarts + 1U + free_lives, "restarts",
            "actor {} began life {} with a limit of {} restarts", id, started.starts, self.restarts);
    if (!is_gone(config.owner)) {
      self.pid = process.pid;
      for (auto& [caller, latest] : self.latest_calls) latest.second = 0;
    }
  } else {
    ++tasks_started;
    require(started.retries < 0 || started.starts <= started.retries + 1U, "retries",
            "task {} began attempt {} with a limit of {} retries", id, started.starts, started.retries);
    require(started.starts <= 1 + started.interruptions || losses() > 0, "retries",
            "task {} runs again for no reason", id);
  }
  process.using_now = started.bundle;
  process.host.check_resources(process);
}

void Oracle::check_call(const Process& process, ObjectId id, Fact& call) {
  ++calls_started;
  require(process.actor == call.actor, "protocol", "call {} reached the wrong process", id);
  require(call.retries < 0 || call.starts <= call.retries + 1U, "at most once",
          "call {} ran {} times with {} retries", id, call.starts, call.retries);
  ActorFact& callee = actor(call.actor);
  for (const ObjectId member : callee.group) {
    require(
        callee.may_serve_alone || actor(member).is_constructed || is_doomed(process) || is_gone(member.owner),
        "all or none", "actor {} takes calls before {} of its group exists", call.actor, member);
  }
  require(callee.restarts != 0 || callee.first_server == 0 || callee.first_server == process.pid, "restarts",
          "actor {} may not restart, but serves in a second life", call.actor);
  callee.first_server = process.pid;
  // A life on a fenced node goes on for a moment, but nobody hears from it.
  if (is_gone(process.host.owner())) return;
  require(callee.pid == process.pid, "one life", "actor {} is alive twice", call.actor);
  auto& [ever, in_this_life] = callee.latest_calls[call.caller];
  const bool is_repeat = call.starts > 1;
  require(call.order > (is_repeat ? in_this_life : ever), "call order",
          "call {} of actor {} starts after a later call of its caller", id, call.actor);
  in_this_life = call.order;
  ever = std::max(ever, call.order);
}

void Oracle::on_restored(const Process& process, ObjectId id, uint64_t count) {
  const ActorFact& self = actor(id);
  if (!self.saves || self.counts_seen.empty() || is_doomed(process)) return;
  require(count >= self.counts_seen.rbegin()->first, "saved state",
          "actor {} came back at call {}, but a caller saw call {}", id, count,
          self.counts_seen.rbegin()->first);
}

void Oracle::on_value(const Process& process, ObjectId id, const Payload& value, bool is_argument) {
  ++values_seen;
  Fact& known = fact(id);
  require(value.answer == known.answer && !known.throws, "right value", "object {} has a wrong value", id);
  if (is_gone(process.host.owner())) return;
  if (known.nonce != 0 && known.nonce != value.nonce) {
    // A small result is made again only once it was freed, as an argument of a large one that is lost.
    const bool was_rebuilt = known.kind == Fact::Kind::task && losses() > known.losses_at_birth;
    require(was_rebuilt && (is_gone(known.made_on) || is_argument), "one result",
            "object {} has had two values", id);
  }
  known.nonce = value.nonce;
  known.made_on = value.made_on;
  if (known.kind != Fact::Kind::call || !actor(known.actor).saves) return;
  const ObjectId first = actor(known.actor).counts_seen.emplace(value.count, id).first->second;
  require(first == id, "saved state", "calls {} and {} both saw actor {} at count {}", first, id, known.actor,
          value.count);
}

ObjectId Oracle::holder_of(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? ObjectId{} : found->second;
}

void Oracle::on_name_resolved(const Process& process, const std::string& name, ObjectId earlier,
                              ObjectId holder) {
  if (is_doomed(process)) return;
  require(!earlier || earlier == holder || may_be_dead(earlier), "names",
          "the living actor {} lost the name {}", earlier, name);
  if (!holder) return;
  require(actor(holder).name == name, "names", "actor {} was found as {}", holder, name);
  const ObjectId latest = holder_of(name);
  if (may_be_dead(holder)) return;
  require(!latest || latest == holder || may_be_dead(latest), "names", "actors {} and {} are both named {}",
          latest, holder, name);
  names_[name] = holder;
}

}  // namespace rt::sim
