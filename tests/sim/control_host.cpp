#include "control_host.hpp"

#include "heap.hpp"
#include "world.hpp"

namespace rt::sim {

int64_t ControlHost::date_ms() const {
  return date_offset_ms_ + world_.timeline.now().time_since_epoch() / 1ms;
}

void ControlHost::start() {
  world_.timeline.note("control starts");
  steady_since_ = std::max(steady_since_, world_.timeline.now());
  control::Outbox out;
  {
    const Charge charge(Account::control);
    core_.emplace().start(world_.timeline.now(), date_ms(), disk_, fmt::format("cluster-{}", life_), out);
  }
  carry_out(out);
}

void ControlHost::ask(control::Request request, Callback callback) {
  if (!core_) return callback(std::nullopt);
  const control::Ticket ticket{++requests};
  const auto* finish = std::get_if<control::FinishJob>(&request);
  open_.emplace(ticket, Open{std::move(callback), finish != nullptr ? finish->job : JobId{}});
  post({}, [this, asked = control::Asked{ticket, std::move(request)}]() mutable { step(std::move(asked)); });
}

void ControlHost::post(Duration delay, Action action) {
  world_.timeline.after(delay, [this, life = life_, action = std::move(action)]() mutable {
    if (life != life_) return;
    if (world_.timeline.now() < paused_until_ || !held_up_.empty())
      return held_up_.push_back(std::move(action));
    action();
  });
}

void ControlHost::step(control::Event event) {
  control::Outbox out;
  {
    const Charge charge(Account::control);
    core_->step(world_.timeline.now(), date_ms(), std::move(event), out);
  }
  carry_out(out);
}

void ControlHost::carry_out(control::Outbox& out) {
  if (out.commit) {
    require(!unsynced_, "control", "a commit began before the last one ended");
    unsynced_ = std::move(out.commit);
    post(world_.random.between(world_.scenario.disk_latency / 4, world_.scenario.disk_latency), [this] {
      const control::Changes changes = *std::exchange(unsynced_, std::nullopt);
      write(changes);
      step(control::Committed{});
    });
  }
  for (control::Reply& reply : out.replies) {
    const auto request = open_.extract(reply.ticket);
    require(!request.empty(), "control", "a request was answered twice");
    check_durable(request.mapped(), reply.answer);
    request.mapped().callback(std::move(reply.answer));
  }
  if (const Instant due = core_->next_deadline(); due < tick_at_) {
    tick_at_ = due;
    post(due - world_.timeline.now(), [this, due] {
      if (tick_at_ != due) return;
      tick_at_ = never;
      step(control::Tick{});
    });
  }
}

/// A death counts from the moment that it is on disk, whether or not the core lives to report it.
void ControlHost::write(const control::Changes& changes) {
  for (const control::Change& change : changes) {
    const auto* node = std::get_if<control::NodeRecord>(&change);
    const auto earlier = node != nullptr ? disk_.nodes.find(node->owner.node) : disk_.nodes.end();
    if (earlier != disk_.nodes.end()) {
      const control::NodeRecord& was = earlier->second;
      require(node->owner > was.owner || (node->owner == was.owner && (was.alive || !node->alive)), "durable",
              "{} came back from the dead", node->owner);
      if (was.alive && (!node->alive || node->owner != was.owner)) on_death(was.owner, node->cause_of_death);
    }
    if (const auto* name = std::get_if<control::NameRecord>(&change)) ever_named_.insert(name->id);
    control::apply(disk_, {change});
  }
}

void ControlHost::on_death(Owner owner, const std::string& cause) {
  world_.timeline.note("control declares {} dead: {}", owner, cause);
  world_.on_declared_dead(owner);
  if (Host* host = world_.host_of(owner)) host->on_declared_dead(cause);
}

/// Whatever an answer says must be on disk already, or have been overtaken there by something later.
void ControlHost::check_durable(const Open& request, const control::Answer& answer) const {
  const auto is_dead = [&](Owner owner) {
    const auto node = disk_.nodes.find(owner.node);
    return node != disk_.nodes.end() && (node->second.owner > owner || !node->second.alive);
  };
  if (request.finishes != JobId{}) {
    require(!disk_.jobs.at(request.finishes).running(), "durable", "the end of job {} is not on disk",
            number(request.finishes));
  } else if (const auto* job = std::get_if<control::JobRecord>(&answer)) {
    require(disk_.jobs.contains(job->id), "durable", "job {} is not on disk", number(job->id));
  } else if (const auto* registered = std::get_if<control::Registered>(&answer)) {
    const auto node = disk_.nodes.find(registered->owner.node);
    require(node != disk_.nodes.end() && node->second.owner >= registered->owner, "durable",
            "{} is not on disk", registered->owner);
  }
  const auto* talk = std::get_if<control::talk::Answer>(&answer);
  if (const auto* located = std::get_if<control::talk::Located>(talk)) {
    for (const control::talk::Place& place : located->places)
      require(place.alive || is_dead(place.owner), "durable", "the death of {} is not on disk", place.owner);
  } else if (const auto* named = std::get_if<control::talk::Named>(talk); named != nullptr && named->holder) {
    require(ever_named_.contains(named->holder->id), "durable", "the name of {} is not on disk",
            named->holder->id);
  }
}

void ControlHost::crash(Duration downtime) {
  if (!core_) return;
  const bool was_synced = world_.random.percent(50);
  world_.timeline.note("FAULT control crashes for {}{}", format_duration(downtime),
                       unsynced_ && !was_synced ? ", and loses a commit" : "");
  if (const auto changes = std::exchange(unsynced_, std::nullopt); changes && was_synced) write(*changes);
  core_.reset();
  ++life_;
  tick_at_ = never;
  paused_until_ = {};
  held_up_.clear();
  steady_since_ = world_.timeline.now() + downtime;
  world_.on_control_trouble(steady_since_);
  for (const auto& [ticket, request] : std::exchange(open_, {})) request.callback(std::nullopt);
  for (const Machine& machine : world_.machines) {
    if (machine.host != nullptr) machine.host->control_line().cut();
  }
  world_.timeline.after(downtime, [this] { start(); });
}

void ControlHost::pause(Duration duration) {
  if (!core_ || world_.timeline.now() <= paused_until_) return;
  world_.timeline.note("FAULT control pauses for {}", format_duration(duration));
  steady_since_ = paused_until_ = world_.timeline.now() + duration;
  world_.on_control_trouble(paused_until_);
  world_.timeline.at(paused_until_, [this, life = life_] {
    if (life != life_) return;
    for (const Action& action : std::exchange(held_up_, {})) action();
  });
}

}  // namespace rt::sim
