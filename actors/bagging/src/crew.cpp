#include "crew.hpp"

#include <algorithm>

#include "bundles.hpp"
#include "common/causes.hpp"
#include "common/room.hpp"

namespace rt::bagging {
namespace {

/// While folds are queued, this is how soon resources that came free are put to use.
constexpr double look_for_room_seconds = 0.05;
constexpr double member_start_seconds = 0.005;
constexpr double quiet_refresh_seconds = 0.5;
/// What predicting a test row is taken to cost, next to training on a row.
constexpr double test_row_cost = 0.1;

using common::is_a;
using common::reason_in;

/// A fold that meets SIGKILL twice is taken to lack memory too.
bool lacks_memory(const Error& error, int earlier_losses) {
  return common::is_for_want_of_memory(error) || (earlier_losses > 0 && common::was_killed(error));
}

rt::Options options_for(const Resources& bundle) { return common::holding(bundle, {.spread = true}); }

}  // namespace

Crew::Crew(Tier& tier, Deadline deadline)
    : tier_(tier),
      deadline_(deadline),
      schedule_(tier.entrants(), tier.goal(), deadline.is_set()),
      nodes_(rt::nodes()) {}

Crew::~Crew() {
  for (Seat& seat : seats_) {
    // A call holds its actor, so a fold that is still training would outlive the handle.
    seat.member.kill();
    if (seat.entrant != nullptr) seat.entrant->waiting.push_front(std::move(seat.work));
  }
}

void Crew::run() {
  while ((next() != nullptr || !seats_.empty()) && seconds_left() > 0) {
    const double look_again = !grow()             ? member_start_seconds
                              : next() != nullptr ? look_for_room_seconds
                                                  : quiet_refresh_seconds;
    tier_.session().board.refresh();
    std::vector<Ref<learn::FoldResult>> running;
    running.reserve(seats_.size());
    for (const Seat& seat : seats_) running.push_back(seat.result);
    const auto done = rt::wait(running, 1, std::min(look_again, seconds_left()));
    if (done.ready.empty()) continue;

    const auto found = std::ranges::find(seats_, done.ready.front(), &Seat::result);
    Seat seat = std::move(*found);
    seats_.erase(found);
    on_result(std::move(seat));
  }
}

int64_t Crew::unheld_memory() const {
  int64_t all = 0;
  for (const Seat& seat : seats_) all += seat.unheld_memory;
  return all;
}

void Crew::fill_reservation() {
  const Placement& reserved = tier_.session().placement;
  for (size_t place = 0; place < reserved.bundles && next() != nullptr; ++place) {
    if (std::ranges::count(seats_, place, &Seat::place) > 0) continue;
    Entrant& entrant = *next();
    rt::Options options = options_for(entrant.waiting.front().bundle);
    options.spread = false;
    options.placement = reserved.of(place);
    start(seats_.emplace_back(Seat{.member = std::move(tier_.hire(options, 1).at(0)), .place = place}),
          entrant);
  }
}

bool Crew::grow() {
  if (tier_.session().placement.reservation) return fill_reservation(), true;
  Entrant* entrant = next();
  if (entrant == nullptr) return true;
  // What a member has yet to be granted still shows as free.
  for (const Seat& seat : seats_) {
    if (rt::wait(std::vector{seat.member.ready}, 1, 0).ready.empty()) return false;
  }
  nodes_ = rt::nodes();
  const std::deque<Work>& queue = entrant->waiting;
  const Resources& bundle = queue.front().bundle;
  const auto alike =
      std::ranges::find_if(queue, [&](const Work& work) { return work.bundle != bundle; }) - queue.begin();
  int size = 0;
  double unheld_cpus = 0;
  int64_t memory = -unheld_memory();
  for (const Node& node : nodes_) {
    size += copies_that_fit(bundle, node.free, static_cast<int>(alike) - size);
    unheld_cpus += node.total.cpus.value_or(0);
    memory += node.free.memory.value_or(0);
  }
  // A member that waits in `get` lends its CPUs, but will want them back.
  for (const Seat& seat : seats_) unheld_cpus -= seat.work.bundle.cpus.value_or(0);
  size = copies_that_fit({.cpus = bundle.cpus, .memory = bundle.memory},
                         {.cpus = std::max(0.0, unheld_cpus), .memory = std::max<int64_t>(0, memory)}, size);
  // With nothing running, one member waits its turn, or fails with the reason why it never can.
  // One that waits also makes an autoscaler add a node.
  const auto would_fit = [&](const Node& node) { return copies_that_fit(bundle, node.total, 1) == 1; };
  if (size == 0 && !seats_.empty() && std::ranges::none_of(common::nodes_to_come(), would_fit)) return true;
  hire(*entrant, std::max(size, 1));
  return false;
}

void Crew::hire(Entrant& entrant, int size) {
  for (detail::Member& member : tier_.hire(options_for(entrant.waiting.front().bundle), size))
    start(seats_.emplace_back(Seat{std::move(member), size}), entrant);
}

void Crew::start(Seat& seat, Entrant& entrant) {
  learn::FitOptions options{.gpus = entrant.waiting.front().bundle.gpus.value_or(0),
                            .metric = tier_.session().metric,
                            .rounds = entrant.rounds};
  if (deadline_.is_set()) {
    const double tested = tier_.test() ? static_cast<double>(tier_.test().view().rows()) : 0;
    const double testing = test_row_cost * tested / static_cast<double>(tier_.data().view().rows());
    options.seconds = schedule_.allowance(entrant, seconds_left(), nodes_) / (1 + testing);
  }
  seat.entrant = &entrant;
  seat.unheld_memory = 0;
  seat.work = std::move(entrant.waiting.front());
  entrant.waiting.pop_front();
  const learn::Fold& fold = seat.work.fold;
  const std::string name = "fold " + fold.name + (tier_.entrants().size() > 1 ? " of " + entrant.name : "");
  seat.result = seat.member.train(name, entrant.learner, fold, options);
  tier_.tell(entrant, {Progress::Event::started, fold.name});
}

void Crew::on_result(Seat seat) {
  learn::FoldResult result;
  try {
    result = rt::get(seat.result);
  } catch (const Error& error) {
    if (retry(seat, error)) return;
    if (tier_.session().ends_on_failure) throw;
    return give_up(*seat.entrant, error);
  }
  seat.result = {};
  tier_.accept(*seat.entrant, std::move(result));
  schedule_.review();

  Entrant* entrant = seconds_left() > 0 ? next() : nullptr;
  if (entrant == nullptr) return;
  const Resources& wanted = entrant->waiting.front().bundle;
  if (wanted == seat.work.bundle) return start(seats_.emplace_back(std::move(seat)), *entrant);
  // A successor that is asked for at once gets the seat as it comes free, with no wait for the next look.
  if (tier_.session().placement.reservation || unheld_memory() > 0 ||
      !can_follow(wanted, seat.work.bundle, nodes_))
    return;
  seat.member = {};
  hire(*entrant, 1);
}

bool Crew::retry(Seat& seat, const Error& error) {
  Entrant& entrant = *seat.entrant;
  Work& work = seat.work;
  // A group can become too wide for the cluster between looking and asking, when a node dies.
  const bool was_too_wide = seat.group_size > 1 && is_a<Unschedulable>(error);
  const int64_t memory = lacks_memory(error, work.losses)
                             ? memory_for_retry(work.bundle, static_cast<int>(seats_.size()) + 1, nodes_)
                             : 0;
  if (memory > work.bundle.memory.value_or(0)) {
    work.bundle.memory = memory;
    for (Work& other : entrant.waiting)
      other.bundle.memory = std::max(memory, other.bundle.memory.value_or(0));
    for (Seat& other : seats_) {
      if (other.entrant != &entrant) continue;
      other.unheld_memory = std::max(other.unheld_memory, memory - other.work.bundle.memory.value_or(0));
    }
    tier_.session().board.note(entrant.name + " ran out of memory, so fewer folds now train beside it");
  } else {
    const int retries = tier_.session().retries;
    if (!was_too_wide && !is_a<ActorDied>(error)) return false;
    if (retries != rt::unlimited && work.losses >= retries) return false;
    ++work.losses;
  }
  const std::string fold = work.fold.name;
  entrant.waiting.push_front(std::move(work));
  tier_.tell(entrant, {.event = Progress::Event::lost, .fold = fold, .cause = error.what()});
  return true;
}

void Crew::give_up(Entrant& entrant, const Error& error) {
  entrant.failure = reason_in(error);
  entrant.waiting.clear();
  std::erase_if(seats_, [&](const Seat& seat) {
    if (seat.entrant == &entrant) seat.member.kill();
    return seat.entrant == &entrant;
  });
  tier_.session().board.note(entrant.name + " failed: " + entrant.failure);
}

}  // namespace rt::bagging
