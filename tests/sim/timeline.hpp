/// The fake clock, the events that wait on it, and the record of what happened.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "random.hpp"

template <>
struct fmt::formatter<rt::ObjectId> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(rt::ObjectId id, format_context& context) {
    return fmt::format_to(context.out(), "{}", rt::to_string(id));
  }
};

template <>
struct fmt::formatter<rt::Owner> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(rt::Owner owner, format_context& context) {
    return fmt::format_to(context.out(), "n{}.{}", rt::number(owner.node), owner.incarnation);
  }
};

namespace rt::sim {

using Action = std::function<void()>;

/// A broken promise. The cores catch a Failure, so this is none.
struct Violation {
  /// Which promise, in a word or two.
  std::string check;
  std::string detail;
};

template <class... Args>
void require(bool holds, const char* check, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) throw Violation{check, fmt::format(format, std::forward<Args>(args)...)};
}

class Timeline {
 public:
  /// Not zero, which a core might take for "unset".
  static constexpr Instant origin = Instant(1000s);

  explicit Timeline(bool prints) : prints_(prints) {}

  Instant now() const { return now_; }
  /// Actions for the same moment run in the order in which they were given.
  void at(Instant when, Action action);
  void after(Duration delay, Action action) { at(now_ + delay, std::move(action)); }
  /// False if the clock reached `deadline` first.
  bool run_until(Instant deadline, const std::function<bool()>& done);

  bool prints() const { return prints_; }
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) const {
    if (prints_) print(fmt::format(format, std::forward<Args>(args)...));
  }
  /// Folds bytes that a core sent into the hash, with the time.
  void witness(std::string_view bytes);
  uint64_t hash() const { return hash_; }
  uint64_t events() const { return last_order_; }

 private:
  struct Event {
    Instant when;
    uint64_t order;
    Action action;
  };
  static bool is_later(const Event& left, const Event& right);
  void print(const std::string& line) const;

  bool prints_;
  Instant now_ = origin;
  std::vector<Event> heap_;
  uint64_t last_order_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace rt::sim
