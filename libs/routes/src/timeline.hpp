/// When and where tasks ran, and which of them decided when their job's last one ended.
#pragma once

#include <map>

#include "base/json.hpp"

namespace rt::routes {

struct Span {
  std::string id;
  std::string name;
  /// The argument that was ready last, or nothing.
  std::string after;
  int64_t job = 0;
  bool has_failed = false;
  /// Of the date, by the clock of the node that submitted it.
  int64_t ready_us = 0;
  int64_t start_us = 0;
  int64_t end_us = 0;
  size_t lane = 0;
  bool is_critical = false;
};

/// Spans of one worker that do not overlap. An actor that runs calls at once has several.
struct Lane {
  int64_t node = 0;
  int64_t pid = 0;
};

struct Timeline {
  /// By lane, and then by time.
  std::vector<Span> spans;
  std::vector<Lane> lanes;
  std::map<int64_t, std::string> node_names;
  int64_t dropped = 0;
};

/// Of the nodes' rows, it keeps the `limit` that ended last.
Timeline make_timeline(const Json::Array& rows, size_t limit);

Json timeline_json(const Timeline& timeline);
/// In the Trace Event format, with times from the first start.
Json trace_json(const Timeline& timeline);

}  // namespace rt::routes
