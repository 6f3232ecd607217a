/// What `rt doctor` tries between hosts.
#pragma once

#include "doctor/findings.hpp"
#include "launch/agent.hpp"
#include "network/survey.hpp"

namespace rt::cli {

/// A host that was logged in to. Its site's first port is any free one, as nodes and ranks use.
struct Patient {
  launch::Agent* agent = nullptr;
  network::Site site;
};

/// For each direction between two hosts: which interfaces reach which, and on which ports.
std::vector<Finding> examine_pairs(const std::vector<Patient>& patients, Duration timeout);

}  // namespace rt::cli
