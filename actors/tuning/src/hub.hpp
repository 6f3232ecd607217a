#pragma once

#include <rt/tuning/tuning.hpp>

namespace rt::tuning::detail {

/// A report, text for the log, or the cause of a failure.
struct Word {
  uint64_t run = 0;
  /// For its answer.
  uint64_t ticket = 0;
  Metrics metrics{};
  std::optional<std::string> checkpoint{};
  std::optional<std::string> text{};
  std::optional<std::string> failure{};
};

struct Answer {
  uint64_t ticket = 0;
  bool goes_on = false;
};

/// Where trials meet the process that runs their study, which is no actor and so cannot be called.
class Hub {
 public:
  /// Says whether the trial is to go on.
  Later<bool> tell(Word word) {
    word.ticket = ++last_ticket_;
    words_.push_back(std::move(word));
    if (listener_) std::exchange(listener_, std::nullopt)->reply(std::exchange(words_, {}));
    return waiting_[last_ticket_];
  }

  /// Passes the answers on, and gives the next words once there are any.
  Later<std::vector<Word>> exchange(const std::vector<Answer>& answers) {
    for (const Answer& answer : answers) waiting_.extract(answer.ticket).mapped().reply(answer.goes_on);
    Later<std::vector<Word>> next;
    words_.empty() ? void(listener_ = next) : next.reply(std::exchange(words_, {}));
    return next;
  }

  /// Ends the open `exchange`, which would otherwise show as a failure.
  void close() {
    if (listener_) std::exchange(listener_, std::nullopt)->reply(std::vector<Word>());
  }

 private:
  uint64_t last_ticket_ = 0;
  std::vector<Word> words_;
  std::map<uint64_t, Later<bool>> waiting_;
  std::optional<Later<std::vector<Word>>> listener_;
};

}  // namespace rt::tuning::detail
