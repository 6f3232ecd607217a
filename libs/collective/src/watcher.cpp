#include "watcher.hpp"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "base/text.hpp"
#include "client/member.hpp"
#include "diagnosis.hpp"
#include "interruption.hpp"

namespace rt::collective {
namespace {

constexpr Duration tick_time = 50ms;
/// Others learn this often how far a member has come that never waits, so that they blame the right one.
constexpr Duration progress_every = 1s;
constexpr Duration answer_patience = 2s;
/// After a connection breaks, how long the roll has to tell why.
constexpr Duration inquest_time = 1s;

std::string title_of(const Call* call) { return call != nullptr ? describe(*call) : "connecting the group"; }

}  // namespace

void notify(const std::string& text) { fmt::print(stderr, "rt: {}\n", text); }

std::optional<Sheet> Watcher::sign(const std::function<void(Card&)>& change, uint32_t round,
                                   const Lineup* proposal) {
  const std::lock_guard signing(signing_);
  ipc::Entry entry{.round = round, .lineup = proposal != nullptr ? ipc::to_bytes(*proposal) : ""};
  {
    const std::lock_guard lock(mutex_);
    if (change) change(card_);
    entry.card = ipc::to_bytes(card_);
  }
  const std::optional<ipc::Roll> roll = client::process::sign_roll(entry, answer_patience);
  return roll ? std::optional<Sheet>(*roll) : std::nullopt;
}

void Watcher::watch(std::optional<Round> round) {
  const std::lock_guard lock(mutex_);
  round_ = std::move(round);
  if (!round_) return;
  card_.begun = 0;
  card_.failure.clear();
  if (round_->lineup.members.size() > 1 && !std::exchange(has_thread_, true))
    std::thread([this] { run(); }).detach();
}

void Watcher::set_timeout(Duration timeout) {
  const std::lock_guard lock(mutex_);
  timeout_ = timeout;
}

Duration Watcher::timeout() const {
  const std::lock_guard lock(mutex_);
  return timeout_;
}

std::string Watcher::failure() const {
  const std::lock_guard lock(mutex_);
  return card_.failure;
}

void Watcher::guard(const Call* call, const std::function<void(uint64_t)>& body) {
  std::unique_lock lock(mutex_);
  if (!card_.failure.empty()) {
    throw GroupFailure(
        fmt::format("{} failed, since the group has: {}{}", title_of(call), card_.failure, remedy_));
  }
  if (call != nullptr && !call->is_between_two()) ++card_.begun;
  const uint64_t begun = card_.begun;
  call_ = call;
  ++progress_;
  if (is_dozing_) changed_.notify_all();
  lock.unlock();
  try {
    body(begun);
  } catch (const std::exception&) {
    on_exception(call);
  }
  lock.lock();
  ++progress_;
  card_.stall.reset();
}

void Watcher::on_exception(const Call* call) {
  std::unique_lock lock(mutex_);
  std::string cause;
  bool may_have_other_cause = true;
  try {
    throw;
  } catch (const Interrupted& broken) {
    cause = broken.peer < 0
                ? broken.what()
                : fmt::format("rank {} lost its connection to rank {} (on node {}): {}", round_->rank,
                              broken.peer, round_->lineup.members[broken.peer].node, broken.what());
  } catch (const std::exception& error) {
    cause = error.what();
    may_have_other_cause = false;
  }
  if (may_have_other_cause && has_thread_)
    changed_.wait_for(lock, inquest_time, [this] { return !card_.failure.empty(); });
  fail(lock, cause);
  ++progress_;
  card_.stall.reset();
  throw GroupFailure(fmt::format("{} failed in rank {}: {}", title_of(call), round_->rank, card_.failure));
}

void Watcher::fail(std::unique_lock<std::mutex>& lock, const std::string& cause) {
  if (!card_.failure.empty()) return;
  card_.failure = cause;
  card_.failed_round = round_->number;
  round_->abort();
  changed_.notify_all();
  if (!has_thread_) return;
  lock.unlock();
  try {
    sign();
  } catch (const Failure&) {
    // The actor has ended, and the others hear of that.
  }
  lock.lock();
}

Stall Watcher::describe_stall() const {
  return {.call = title_of(call_),
          .fingerprint = call_ != nullptr ? fingerprint(*call_) : 0,
          .peer = call_ != nullptr && call_->is_between_two() ? call_->peer : -1,
          .is_transferring = round_->is_transferring(),
          .waited = Clock::now() - seen_at_};
}

std::string Watcher::diagnose(const Sheet& sheet, Duration waited) {
  const Diagnosis diagnosis{sheet, round_->lineup, round_->rank, round_->number};
  if (std::string cause = diagnosis.cause(); !cause.empty()) return cause;
  if (waited >= timeout_) return fmt::format("after {}, {}", format_duration(timeout_), diagnosis.holdup());
  if (waited >= notice_after && !std::exchange(is_noticed_, true))
    notify(fmt::format("{} has waited {}: {}", title_of(call_), format_duration(notice_after),
                       diagnosis.holdup()));
  return {};
}

void Watcher::tick(std::unique_lock<std::mutex>& lock) {
  const Instant now = Clock::now();
  const uint64_t progress = progress_;
  const bool has_moved = std::exchange(seen_progress_, progress) != progress;
  if (has_moved) seen_at_ = now;
  if (has_moved) is_noticed_ = false;
  const bool is_stalled = progress % 2 == 1 && !has_moved && card_.failure.empty();
  const bool told_of_stall = told_progress_ % 2 == 1;
  if (!is_stalled &&
      (progress / 2 * 2 == told_progress_ || (!told_of_stall && now < told_at_ + progress_every)))
    return;
  if (is_stalled) card_.stall = describe_stall();
  told_progress_ = is_stalled ? progress : progress / 2 * 2;
  told_at_ = now;

  lock.unlock();
  std::optional<Sheet> sheet;
  std::string cause;
  try {
    sheet = sign();
  } catch (const Failure& ended) {
    cause = ended.what();
  }
  lock.lock();
  if (!is_stalled || progress_ != progress) return;
  if (sheet) cause = diagnose(*sheet, now - seen_at_);
  if (!sheet && now - seen_at_ >= timeout_) cause = "the node that started the group does not answer";
  if (!cause.empty()) fail(lock, cause);
}

void Watcher::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    is_dozing_ = true;
    changed_.wait(lock, [this] { return progress_ % 2 == 1 || progress_ != told_progress_; });
    is_dozing_ = false;
    // The roll of a large group is long, and all its members may be reading it.
    const size_t members = round_ ? round_->lineup.members.size() : 0;
    lock.unlock();
    std::this_thread::sleep_for(tick_time + members * 2ms);
    lock.lock();
    tick(lock);
  }
}

}  // namespace rt::collective
