/// Keeps a member's card, and ends a call that cannot finish.
///
/// A call costs it two short locks. Only when one has lasted a tick does its thread write that on the roll,
/// read what the others wrote, and look for a cause.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "call.hpp"
#include "cards.hpp"

namespace rt::collective {

/// Prints a line for the user.
void notify(const std::string& text);
/// How long a call waits before a line says whom it waits for.
inline constexpr Duration notice_after = 30s;

/// It must never be destroyed, since its thread lives as long as the process.
class Watcher {
 public:
  struct Round {
    uint32_t number = 0;
    Lineup lineup;
    int rank = 0;
    /// These come from the watcher's thread.
    std::function<void()> abort;
    std::function<bool()> is_transferring;
  };

  /// `remedy` ends the error of each call after a failure.
  explicit Watcher(std::string remedy) : remedy_(std::move(remedy)) {}

  /// Changes the card, and reads the roll. Nothing if the group's owner is out of reach.
  std::optional<Sheet> sign(const std::function<void(Card&)>& change = nullptr, uint32_t round = 0,
                            const Lineup* proposal = nullptr);

  /// Watches the calls of this round from now on, or with nothing, none.
  void watch(std::optional<Round> round);
  void set_timeout(Duration timeout);
  Duration timeout() const;
  /// Why the round has failed, or nothing.
  std::string failure() const;

  /// Runs `body`, which makes `call`, or with none connects the round. It is given how many calls of the
  /// whole group have begun. Throws a GroupFailure if it throws, or the round has failed before.
  void guard(const Call* call, const std::function<void(uint64_t begun)>& body);

 private:
  void run();
  void tick(std::unique_lock<std::mutex>& lock);
  /// The call in progress, for others to read.
  Stall describe_stall() const;
  /// Of the call in progress, or nothing if it may yet finish.
  std::string diagnose(const Sheet& sheet, Duration waited);
  /// The first cause stands. It drops the lock for a moment.
  void fail(std::unique_lock<std::mutex>& lock, const std::string& cause);
  [[noreturn]] void on_exception(const Call* call);

  std::string remedy_;
  /// Keeps an old copy of the card from being sent after a newer one. It is taken before `mutex_`.
  std::mutex signing_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Card card_;
  std::optional<Round> round_;
  Duration timeout_ = 300s;

  /// Odd while a call is in progress.
  uint64_t progress_ = 0;
  const Call* call_ = nullptr;
  /// What the last tick found, and since when.
  uint64_t seen_progress_ = 0;
  Instant seen_at_;
  uint64_t told_progress_ = 0;
  Instant told_at_;
  bool is_noticed_ = false;
  bool has_thread_ = false;
  bool is_dozing_ = false;
};

}  // namespace rt::collective
