#include "member.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "address.hpp"
#include "base/text.hpp"
#include "devices.hpp"
#include "diagnosis.hpp"
#include "forming.hpp"
#include "interruption.hpp"

namespace rt::collective {
namespace {

/// Sleeps between readings of the roll: briefly at first, since most waits are short.
class Pace {
 public:
  Duration waited() const { return Clock::now() - start_; }
  void pause(size_t members) const {
    std::this_thread::sleep_for(std::min<Duration>(waited() / 8, 50ms) + members * 50us);
  }

 private:
  Instant start_ = Clock::now();
};

template <class Value>
std::vector<Value> column(const Lineup& lineup, Value Entrant::*field) {
  std::vector<Value> values;
  values.reserve(lineup.members.size());
  for (const Entrant& member : lineup.members) values.push_back(member.*field);
  return values;
}

}  // namespace

Member::Member(client::process::Membership membership)
    : setup_(membership.setup),
      self_{.seat = setup_.rank,
            .node = std::move(membership.node_name),
            .address = host_in(membership.node_address),
            .has_gpu = membership.has_gpu},
      watcher_(is_elastic() ? "" : "\n  to go on, call rt::collective::reset in every member") {
  if (setup_.group_size > limits::collective_members) {
    throw Failure(fmt::format("a group of {} is too large for collective calls: the limit is {} members",
                              setup_.group_size, limits::collective_members));
  }
  if (!is_elastic()) place_.emplace(setup_.rank, setup_.group_size);
}

std::pair<int, int> Member::place() const {
  const std::lock_guard lock(mutex_);
  if (!place_)
    throw Failure("a member of an elastic group has no rank until it is inside rt::collective::elastic");
  return *place_;
}

Sheet Member::sign(const std::function<void(Card&)>& change, uint32_t round, const Lineup* proposal) {
  for (const Pace pace; pace.waited() < watcher_.timeout();) {
    if (std::optional<Sheet> sheet = watcher_.sign(change, round, proposal)) return *std::move(sheet);
  }
  throw GroupFailure("the node that started the group does not answer");
}

Sheet Member::agree(Sheet sheet, const std::vector<uint32_t>& known_lives) {
  self_.life = sheet.seats[self_.seat].life;
  std::optional<Lineup> proposal;
  bool is_noticed = false;
  const Pace pace;
  Instant since = Clock::now();
  while (!sheet.lineup.is_final) {
    const uint32_t round = sheet.round + 1;
    const auto ask = [&](Card& card) {
      card.stage = Card::Stage::joining;
      card.round = round;
      card.self = self_;
      card.doors = {};
    };
    sheet = sign(ask, proposal ? round : 0, proposal ? &*proposal : nullptr);
    proposal.reset();
    if (sheet.round >= round) {
      if (!sheet.lineup.failure.empty()) throw GroupFailure(sheet.lineup.failure);
      if (sheet.lineup.rank_of(self_.seat, self_.life)) break;
      continue;
    }
    const Forming forming{sheet,       self_.seat,           setup_.least,
                          known_lives, Clock::now() - since, watcher_.timeout()};
    proposal = forming.proposal();
    if (proposal) continue;
    if (forming.waited >= notice_after && !forming.holdup().empty() && !std::exchange(is_noticed, true))
      notify(fmt::format("the group has waited {} to form: {}", format_duration(notice_after),
                         forming.holdup()));
    pace.pause(sheet.seats.size());
    // Waiting for the others' next commit is not waiting for the group to form.
    if (forming.holdup().empty()) since = Clock::now();
  }
  return sheet;
}

void Member::connect(Round& round) {
  Host& host = *round.host;
  const Layout& layout = host.layout();
  const auto open_doors = [&](Card& card) {
    card.stage = Card::Stage::connected;
    card.doors = {round.address, host.ports(), host.memory_path()};
  };
  Sheet sheet = sign(open_doors);
  const auto card_of = [&](int rank) -> const Card& { return sheet.cards[round.lineup.members[rank].seat]; };
  const Pace pace;
  for (int rank = 0; rank < layout.size; ++rank) {
    while (card_of(rank).round != round.number || card_of(rank).doors.ports.empty()) {
      if (!watcher_.failure().empty()) throw Interrupted();
      pace.pause(layout.size);
      sheet = sign();
    }
    if (rank != layout.rank)
      host.connect(rank, card_of(rank).doors.address, card_of(rank).doors.ports[layout.rank]);
    if (rank == layout.neighbours[0] && layout.local_size() > 1)
      host.share_memory(card_of(rank).doors.memory_path);
  }
  host.run({.kind = Kind::barrier});
  sign([](Card& card) { card.doors = {}; });
}

void Member::enter(const Sheet& sheet) {
  const int rank = *sheet.lineup.rank_of(self_.seat, self_.life);
  const int size = std::ssize(sheet.lineup.members);
  const auto round = std::make_shared<Round>(Round{.number = sheet.round, .lineup = sheet.lineup});
  const auto abort = [this] {
    const std::lock_guard lock(mutex_);
    if (round_ && round_->devices) round_->devices->abort();
    if (round_) round_->host->abort();
  };
  const auto is_transferring = [this] {
    const std::lock_guard lock(mutex_);
    return round_ && (round_->host->mailbox().is_transferring() ||
                      (round_->devices && round_->devices->is_transferring()));
  };
  const auto become = [&](std::shared_ptr<Round> next) {
    const std::lock_guard lock(mutex_);
    place_.emplace(rank, size);
    return std::exchange(round_, std::move(next));
  };
  become(nullptr);
  watcher_.watch(Watcher::Round{round->number, round->lineup, rank, abort, is_transferring});
  // Inside the guard, so that the others hear why if this member cannot even listen.
  watcher_.guard(nullptr, [&](uint64_t /*begun*/) {
    round->address = reachable_host(self_.address, column(round->lineup, &Entrant::address));
    round->host = std::make_unique<Host>(Layout(column(round->lineup, &Entrant::node), rank), round->address);
    if (std::ranges::any_of(round->lineup.members, &Entrant::has_gpu))
      round->devices = with_devices(*round->host, {rank, size, round->address, self_.has_gpu, notify});
    become(round);
    if (size > 1) connect(*round);
  });
}

void Member::form_first_round() {
  if (is_alone()) {
    Sheet sheet;
    sheet.lineup.members = {self_};
    return enter(sheet);
  }
  Sheet sheet = sign();
  if (sheet.round == 0) return enter(agree(std::move(sheet), std::vector<uint32_t>(setup_.group_size)));
  if (!sheet.lineup.failure.empty()) throw GroupFailure(sheet.lineup.failure);
  throw GroupFailure(describe_loss(static_cast<int>(self_.seat), sheet.seats[self_.seat]) +
                     ", and has restarted");
}

Member::Round& Member::formed(const Call* call) {
  if (round_ && exclusion_.empty()) [[likely]]
    return *round_;
  place();
  try {
    if (exclusion_.empty()) form_first_round();
  } catch (const GroupFailure& failure) {
    exclusion_ = watcher_.failure().empty() ? failure.what() : watcher_.failure();
  }
  if (exclusion_.empty()) return *round_;
  throw GroupFailure(fmt::format("{} failed in rank {}: {}",
                                 call != nullptr ? describe(*call) : "forming the group", place().first,
                                 exclusion_));
}

void Member::run(const Call& call) {
  Round& round = formed(&call);
  watcher_.guard(&call, [&round, &call](uint64_t begun) {
    round.host->begin(mix(begun, fingerprint(call)));
    round.devices ? round.devices->run(call) : round.host->run(call);
  });
}

const Layout& Member::layout() { return formed().host->layout(); }

const std::string& Member::address() { return formed().address; }

void Member::announce(const Sheet& sheet, const std::string& cause, int source) const {
  if (!is_elastic() || sheet.round == 1 || place().first != source) return;
  const uint64_t commits = sheet.lineup.members[source].commits;
  notify(fmt::format("the elastic group goes on with {} from {}{}",
                     counted(sheet.lineup.members.size(), "member"),
                     commits > 0 ? fmt::format("commit {}", commits) : "its first state",
                     cause.empty() ? "" : ", since " + cause));
}

int Member::regroup(uint64_t commits) {
  if (has_finished_)
    throw Failure("an elastic group forms no more once rt::collective::elastic has returned");
  if (is_alone()) return exclusion_.clear(), form_first_round(), 0;
  self_.commits = commits;
  const std::string cause = watcher_.failure();
  for (int attempts_left = setup_.group_size + 2;; --attempts_left) {
    Sheet sheet = sign();
    std::vector<uint32_t> lives;
    lives.reserve(sheet.seats.size());
    for (const ipc::Seat& seat : sheet.seats) lives.push_back(seat.life);
    bool is_agreed = false;
    try {
      sheet = agree(std::move(sheet), lives);
      if (sheet.lineup.is_final) return -1;
      is_agreed = true;
      enter(sheet);
    } catch (const GroupFailure& failure) {
      exclusion_ = is_agreed ? watcher_.failure() : failure.what();
      if (is_agreed && is_elastic() && attempts_left > 0) continue;
      throw GroupFailure("the group cannot form: " + exclusion_);
    }
    exclusion_.clear();
    const std::vector<uint64_t> counts = column(sheet.lineup, &Entrant::commits);
    const int source = std::ranges::max_element(counts) - counts.begin();
    announce(sheet, cause, source);
    return source;
  }
}

bool Member::has_newcomers() {
  constexpr Duration look_every = 100ms;
  if (!is_elastic() || place().second == int(setup_.group_size) || Clock::now() < next_look_) return false;
  next_look_ = Clock::now() + look_every;
  const std::optional<Sheet> sheet = watcher_.sign();
  return sheet && collective::has_newcomers(*sheet);
}

void Member::finish() {
  if (!is_elastic()) return;
  has_finished_ = true;
  Sheet sheet = sign();
  if (round_ && sheet.round == round_->number) {
    Lineup last = round_->lineup;
    last.is_final = true;
    sheet = sign(nullptr, round_->number + 1, &last);
  }
  if (sheet.lineup.is_final && sheet.lineup.rank_of(self_.seat, self_.life)) return;
  // It has no result to give, and the group is about to be ended.
  for (const Pace pace;; pace.pause(sheet.seats.size())) {
    sheet = sign();
    if (std::ranges::none_of(sheet.lineup.members, [&](const Entrant& each) { return sheet.is_alive(each); }))
      throw GroupFailure("every member that had finished died before it gave its result");
  }
}

void Member::await_last_word() {
  if (!has_finished_) return;
  flush();
  for (const Pace pace;; pace.pause(setup_.group_size)) {
    const Sheet sheet = sign([](Card& card) { card.stage = Card::Stage::returned; });
    const std::vector<Entrant>& members = round_->lineup.members;
    if (!sheet.is_alive(members[0]))
      throw GroupFailure("the group had finished, and has no result: " +
                         describe_loss(0, sheet.seats[members[0].seat]));
    const auto is_done = [&](const Entrant& each) {
      return !sheet.is_alive(each) || sheet.cards[each.seat].stage == Card::Stage::returned;
    };
    if (members[0].seat == self_.seat && std::ranges::all_of(members, is_done)) return;
  }
}

void Member::flush() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Round> round = round_;
  lock.unlock();
  if (round) round->host->mailbox().flush(1s);
}

}  // namespace rt::collective
