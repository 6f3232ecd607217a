/// The ranks' output as the user sees it: whole lines, each tagged with its rank.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"

namespace rt::gang {

/// With folding, standard error is held for a moment. A line that several ranks write meanwhile is printed
/// once, and one that the report of a failure quotes is left to that.
class Transcript {
 public:
  static constexpr Duration hold_time = 1s;
  static constexpr size_t max_held_bytes = 4 << 20;
  static constexpr size_t max_line_bytes = 16 << 20;
  static constexpr size_t kept_lines = 30;
  static constexpr size_t kept_line_bytes = 2000;

  using Sink = std::function<void(bool is_error, std::string_view text)>;
  Transcript(Sink sink, bool folds) : sink_(std::move(sink)), folds_(folds) {}

  void add(Instant now, int rank, bool is_error, std::string_view text);
  /// The rank's unfinished lines are all that will come.
  void end(Instant now, int rank);
  void print_due(Instant now);
  /// Prints all that is held, but for the `quoted` lines of the `failed` ranks.
  void finish(const std::set<int>& failed = {}, const std::set<std::string>& quoted = {});

  /// Of standard error.
  std::vector<std::string> last_lines(int rank) const;

 private:
  struct Stream {
    std::string unfinished;
    std::deque<std::string> last_lines;
    /// Its next line may join only a held one from this number on, which keeps its lines in order.
    size_t next_held = 0;
  };
  struct Held {
    std::string line;
    std::set<int> ranks;
    Instant due;
  };

  /// `line` has its end, which is \n or \r.
  void take(Instant now, int rank, bool is_error, const std::string& line);
  void hold(Instant now, int rank, Stream& stream, const std::string& line);
  void print_oldest();

  Sink sink_;
  bool folds_;
  std::map<std::pair<int, bool>, Stream> streams_;
  std::deque<Held> held_;
  /// Held lines are numbered, from this one at the front.
  size_t first_held_ = 0;
  size_t held_bytes_ = 0;
  std::unordered_map<std::string, std::set<size_t>> numbers_of_;
};

}  // namespace rt::gang
