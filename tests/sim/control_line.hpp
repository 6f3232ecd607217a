/// A raylet's link to the control store, which it dials again whenever it breaks.
#pragma once

#include <map>

#include "control/events.hpp"
#include "timeline.hpp"

namespace rt::sim {

class Host;
struct World;

class ControlLine {
 public:
  using Callback = std::function<void(control::Answer)>;

  ControlLine(World& world, Host& host) : world_(world), host_(host) {}

  /// Lost with the link, as the node's own questions are.
  void ask_once(control::Request request, Callback callback);
  /// Repeated on each new link until it is answered.
  void ask_until_answered(control::Request request, Callback callback);
  void cut();
  /// Nothing passes in that direction until then.
  void stall(bool toward_control, Instant until);

  bool is_idle() const { return errands_.empty(); }
  /// Since when nothing has been in its way. It may be in the future.
  Instant clear_since() const { return std::max(arrival_[0], arrival_[1]); }

 private:
  void send(control::Request request, Callback callback);
  void send_errand(uint64_t errand);
  void dial();
  Duration delay(bool toward_control);

  World& world_;
  Host& host_;
  uint64_t link_ = 0;
  bool is_up_ = true;
  bool is_broken_ = false;
  /// Of the last message in each direction, which keeps them in order.
  Instant arrival_[2];
  uint64_t last_errand_ = 0;
  std::map<uint64_t, std::pair<control::Request, Callback>> errands_;
};

}  // namespace rt::sim
