// These tests are a job on four nodes of 1 CPU: `head`, `a` and `b` with the label zone=west, and `g` with 1
// GPU.
#pragma once

#include <set>

#include "support.hpp"

inline std::string own_node() { return rt::context().node; }
inline int raylet_pid() { return ::getppid(); }

inline rt::Launcher on(const std::string& node) { return rt::with({.node = node}); }
inline rt::Launcher in_the_west(rt::Options options = {}) {
  options.labels = {{"zone", "west"}};
  return rt::with(options);
}

/// Its supervisor brings the node back as a new incarnation, with nothing of the old one's.
inline void crash(const std::string& node) {
  const rt::Launcher there = rt::with({.cpus = 0, .retries = rt::unlimited, .node = node});
  const int before = rt::get(there.remote<raylet_pid>());
  ::kill(before, SIGKILL);
  REQUIRE(is_gone(before));
  REQUIRE(rt::get(there.remote<raylet_pid>(), 60s) != before);
}

template <class T>
size_t distinct(const std::vector<T>& items) {
  return std::set(items.begin(), items.end()).size();
}
