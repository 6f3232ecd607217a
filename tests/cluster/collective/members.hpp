// These tests are a job. Their groups spread over whatever nodes the cluster has.
#pragma once

#include <rt/collective.hpp>

#include "support.hpp"

namespace collective = rt::collective;

/// Runs any function as a member.
struct Member {
  template <auto Function>
  auto run() {
    return Function();
  }
  /// What the function failed with, or nothing.
  template <auto Function>
  std::string complaint() {
    try {
      Function();
      return {};
    } catch (const rt::CollectiveError& error) {
      return error.what();
    }
  }
};

inline rt::Group<Member> team_of(int size, int restarts = 0) {
  return rt::with({.restarts = restarts, .spread = true}).spawn_group<Member>(size);
}

template <auto Function>
auto results_of(const rt::Group<Member>& team) {
  return rt::get(team.call<&Member::run<Function>>(), 120s);
}

/// By default they have five times the 5 s that are promised.
template <auto Function>
std::vector<std::string> complaints_of(const std::vector<rt::Actor<Member>>& members,
                                       rt::Seconds patience = 25s) {
  return rt::get(rt::Group<Member>(members).call<&Member::complaint<Function>>(), patience);
}
