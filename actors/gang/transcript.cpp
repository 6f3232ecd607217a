#include "transcript.hpp"

#include <algorithm>

#include "report.hpp"

namespace rt::gang {
namespace {

/// Of a held line, beside its text.
constexpr size_t overhead_bytes = 256;

std::string without_end(const std::string& line) { return line.substr(0, line.find_last_not_of("\r\n") + 1); }

}  // namespace

void Transcript::add(Instant now, int rank, bool is_error, std::string_view text) {
  std::string& unfinished = streams_[{rank, is_error}].unfinished;
  for (size_t i = 0; i < text.size(); ++i) {
    unfinished += text[i];
    // A progress bar redraws itself with \r, and may not end a line for hours.
    const bool ends = text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n");
    if (!ends && unfinished.size() < max_line_bytes) continue;
    if (!ends) unfinished += '\n';
    if (unfinished != "\r") take(now, rank, is_error, unfinished);
    unfinished.clear();
  }
}

void Transcript::end(Instant now, int rank) {
  for (const bool is_error : {false, true}) {
    if (!streams_[{rank, is_error}].unfinished.empty()) add(now, rank, is_error, "\n");
  }
}

void Transcript::take(Instant now, int rank, bool is_error, const std::string& line) {
  Stream& stream = streams_[{rank, is_error}];
  if (is_error && line.ends_with('\n')) {
    stream.last_lines.push_back(without_end(line).substr(0, kept_line_bytes));
    if (stream.last_lines.size() > kept_lines) stream.last_lines.pop_front();
  }
  if (is_error && folds_) return hold(now, rank, stream, line);
  sink_(is_error, "[" + std::to_string(rank) + "] " + line);
}

void Transcript::hold(Instant now, int rank, Stream& stream, const std::string& line) {
  std::set<size_t>& numbers = numbers_of_[line];
  auto same = numbers.lower_bound(stream.next_held);
  if (same == numbers.end()) {
    same = numbers.insert(same, first_held_ + held_.size());
    held_.push_back({line, {}, now + hold_time});
    held_bytes_ += line.size() + overhead_bytes;
  }
  held_[*same - first_held_].ranks.insert(rank);
  stream.next_held = *same + 1;
  while (held_bytes_ > max_held_bytes) print_oldest();
}

void Transcript::print_oldest() {
  const Held& oldest = held_.front();
  if (!oldest.ranks.empty()) sink_(true, "[" + ranges_of(oldest.ranks) + "] " + oldest.line);
  const auto numbers = numbers_of_.find(oldest.line);
  numbers->second.erase(first_held_++);
  if (numbers->second.empty()) numbers_of_.erase(numbers);
  held_bytes_ -= oldest.line.size() + overhead_bytes;
  held_.pop_front();
}

void Transcript::print_due(Instant now) {
  while (!held_.empty() && held_.front().due <= now) print_oldest();
}

void Transcript::finish(const std::set<int>& failed, const std::set<std::string>& quoted) {
  for (Held& held : held_) {
    if (quoted.contains(without_end(held.line)))
      std::erase_if(held.ranks, [&](int rank) { return failed.contains(rank); });
  }
  print_due(never);
}

std::vector<std::string> Transcript::last_lines(int rank) const {
  const auto found = streams_.find({rank, true});
  return found == streams_.end()
             ? std::vector<std::string>()
             : std::vector(found->second.last_lines.begin(), found->second.last_lines.end());
}

}  // namespace rt::gang
