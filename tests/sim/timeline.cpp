#include "timeline.hpp"

#include <algorithm>
#include <tuple>

namespace rt::sim {

bool Timeline::is_later(const Event& left, const Event& right) {
  return std::tie(left.when, left.order) > std::tie(right.when, right.order);
}

void Timeline::at(Instant when, Action action) {
  heap_.push_back({std::max(when, now_), ++last_order_, std::move(action)});
  std::ranges::push_heap(heap_, is_later);
}

bool Timeline::run_until(Instant deadline, const std::function<bool()>& done) {
  while (!done()) {
    if (heap_.empty() || heap_.front().when > deadline) {
      now_ = std::max(now_, deadline);
      return false;
    }
    std::ranges::pop_heap(heap_, is_later);
    const Event event = std::move(heap_.back());
    heap_.pop_back();
    now_ = event.when;
    event.action();
  }
  return true;
}

void Timeline::witness(std::string_view bytes) {
  hash_ = blend(blend(hash_, now_.time_since_epoch().count()), std::hash<std::string_view>()(bytes));
}

void Timeline::print(const std::string& line) const {
  fmt::print("{:11.6f} {}\n", seconds(now_ - origin), line);
}

}  // namespace rt::sim
