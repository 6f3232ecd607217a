#include "common/room.hpp"
#include "hub.hpp"

namespace rt::tuning {
namespace {

bool tell(const detail::Seat& seat, detail::Word word) {
  if (!seat.hub) throw InvalidArgument("this reporter belongs to no trial");
  word.run = seat.run;
  return rt::get(seat.hub.call<&detail::Hub::tell>(word));
}

void send(const detail::Seat& seat, const std::vector<Reading>& metrics,
          std::optional<std::string> checkpoint) {
  if (metrics.size() > max_metrics)
    throw InvalidArgument("a report may have " + std::to_string(max_metrics) + " metrics");
  detail::Word word{.checkpoint = std::move(checkpoint)};
  for (const Reading& reading : metrics) word.metrics[reading.name] = reading.value;
  if (!tell(seat, std::move(word))) throw Stopped();
}

}  // namespace

void Reporter::report(const std::vector<Reading>& metrics) const { send(seat_, metrics, std::nullopt); }

void Reporter::report(const std::vector<Reading>& metrics, std::string checkpoint) const {
  send(seat_, metrics, std::move(checkpoint));
}

void Reporter::fail(std::string cause) const { tell(seat_, {.failure = std::move(cause)}); }

void Reporter::log(std::string text) const { tell(seat_, {.text = std::move(text)}); }

std::optional<std::string> Reporter::checkpoint() const {
  return seat_.checkpoint ? std::optional(rt::get(seat_.checkpoint)) : std::nullopt;
}

Launcher Reporter::members() const {
  return rt::with(common::holding(seat_.resources, {.placement = placement()}));
}

Placement Reporter::placement() const {
  if (!seat_.placement.reservation)
    throw InvalidArgument("this trial has no bundles: set `bundles` in the study's options");
  return seat_.placement;
}

}  // namespace rt::tuning
