#include "control_line.hpp"

#include "world.hpp"

namespace rt::sim {
namespace {

constexpr Duration redial_interval = 200ms;

}  // namespace

Duration ControlLine::delay(bool toward_control) {
  const Instant now = world_.timeline.now();
  Instant& arrival = arrival_[toward_control ? 1 : 0];
  arrival = std::max(arrival, now + world_.latency());
  return arrival - now;
}

void ControlLine::stall(bool toward_control, Instant until) {
  Instant& arrival = arrival_[toward_control ? 1 : 0];
  arrival = std::max(arrival, until);
}

/// A request that was sent arrives even if the link breaks meanwhile, so that its repeat is a true one.
void ControlLine::send(control::Request request, Callback callback) {
  auto on_answer = [this, link = link_,
                    callback = std::move(callback)](std::optional<control::Answer> answer) {
    if (link != link_) return;
    if (!answer) return cut();
    host_.post(delay(false), [this, link, callback, answer = std::move(*answer)]() mutable {
      if (link == link_) callback(std::move(answer));
    });
  };
  world_.timeline.after(delay(true), [this, life = world_.control.life(), request = std::move(request),
                                      on_answer = std::move(on_answer)]() mutable {
    if (life != world_.control.life()) return on_answer(std::nullopt);
    world_.control.ask(std::move(request), std::move(on_answer));
  });
}

void ControlLine::ask_once(control::Request request, Callback callback) {
  if (is_up_ && !is_broken_) send(std::move(request), std::move(callback));
}

void ControlLine::ask_until_answered(control::Request request, Callback callback) {
  errands_[++last_errand_] = {std::move(request), std::move(callback)};
  send_errand(last_errand_);
}

void ControlLine::send_errand(uint64_t errand) {
  ask_once(errands_.at(errand).first, [this, errand](control::Answer answer) {
    errands_.extract(errand).mapped().second(std::move(answer));
  });
}

void ControlLine::cut() {
  host_.post(world_.latency(), [this, link = ++link_] {
    if (link != link_) return;
    if (std::exchange(is_up_, false)) host_.on_control_link(false);
    host_.post(world_.random.between({}, redial_interval), [this, link] {
      if (link == link_) dial();
    });
  });
  // What is asked before the raylet notices goes nowhere.
  is_broken_ = true;
}

void ControlLine::dial() {
  is_broken_ = false;
  send(control::ResumeNode{host_.owner(), host_.config().cluster_id}, [this](const control::Answer& answer) {
    if (!std::holds_alternative<control::Registered>(answer)) return host_.on_fenced();
    is_up_ = true;
    host_.on_control_link(true);
    for (const auto& [errand, request] : errands_) send_errand(errand);
  });
}

}  // namespace rt::sim
