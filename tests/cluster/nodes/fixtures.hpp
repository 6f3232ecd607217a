#pragma once

#include <doctest/doctest.h>

#include <csignal>
#include <filesystem>

#include "support/checks.hpp"
#include "support/node.hpp"

namespace rt::test {

/// The command line that submits chores.cpp.
inline Words chore(const Words& arguments, const Words& flags = {}) {
  return joined(joined({"submit", CHORES}, flags), joined({"--"}, arguments));
}

/// A small node, which `chore` can send work to by its name.
inline Words flags_for(const std::string& name, const Words& more = {}) {
  return joined({"--num-cpus", "1", "--object-store-memory", "64MiB", "--resources", name + "=100"}, more);
}

/// The row of `rt list nodes` that has the name and is the newest, or null.
inline Json row_of(const Node& asked, const std::string& name) {
  const Result listing = asked.rt({"list", "nodes", "--json"});
  const Json rows = listing.status == 0 ? Json::parse(listing.out) : Json(Json::Array());
  Json found;
  for (const Json& row : rows.items()) {
    if (row["name"].text() == name) found = row;
  }
  return found;
}

inline bool becomes(const Node& asked, const std::string& name, const std::string& state, int incarnation = 1,
                    Duration timeout = patience) {
  const auto is_so = [&] {
    const Json row = row_of(asked, name);
    return !row.is_null() && row["state"].text() == state && row["incarnation"].integer() == incarnation;
  };
  return wait_until(is_so, timeout);
}

/// Submits a chore, and returns once it waits for a cue.
inline Process start_waiting(const Node& node, const Words& arguments) {
  Process submitter = node.rt_in_background(chore(arguments));
  const bool is_waiting = submitter.wait_for_output("waiting for");
  REQUIRE_MESSAGE(is_waiting, submitter.err());
  return submitter;
}

/// A head on loopback.
struct Cluster : Sandbox {
  explicit Cluster(const Words& flags = {}) {
    head.start(joined({"--head", "--port", "0"}, flags_for("head", flags)));
  }

  Node add(const std::string& name, const Words& flags = {}) const {
    return add_node(*this, name, flags_for(name, flags));
  }
  Node head = head_of(*this);
};

}  // namespace rt::test
