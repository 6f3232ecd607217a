/// What a node tells of its work: rows for the command line and the dashboard.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"

namespace rt::node {

enum class Listing : uint8_t {
  /// Running, pending, failed and finished, in that order. A task is listed by the node that submitted it.
  tasks,
  actors,
  groups,
  objects,
  /// Exact counts of tasks for each job and function, with the first failure.
  functions,
  /// When and where the latest tasks ran, newest first.
  spans,
  /// Each kind of request that waits for resources.
  demands,
};

struct Query {
  Listing kind = Listing::tasks;
  /// 0 for all.
  JobId job{};
  size_t limit = 0;
  /// Empty for any. Of tasks, actors, groups and objects.
  std::string state;
  /// A part of the name or class, or a whole id.
  std::string text;
  /// Adds the columns that a terminal has no room for.
  bool has_details = false;
  /// Added to each of the node's instants, which then appears as microseconds.
  Duration clock_offset{};
};

/// Column names and values.
using Row = std::vector<std::pair<const char*, std::variant<std::string, int64_t, double>>>;

struct Page {
  std::vector<Row> rows;
  /// How many match, the limit aside.
  uint64_t total = 0;
  /// Of tasks and spans: how many of the job's have ended and are no longer kept.
  uint64_t dropped = 0;
};

}  // namespace rt::node
