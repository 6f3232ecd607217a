/// How an `rt submit` inside an entrypoint comes to be a part of that job: through variables that it
/// inherits.
#pragma once

#include "node/config.hpp"
#include "service/home.hpp"

namespace rt::raylet {

/// Marks all the processes of an entrypoint.
void found_family(node::JobSpec& spec, JobId entrypoint, const std::string& cluster_id);

/// If the submitter runs in an entrypoint of this cluster, makes the job a part of that, with its variables.
void join_family(node::JobSpec& spec, const std::string& cluster_id);

/// In a job that has been marked, makes `rt` mean this installation and this node.
void lead_to_this_node(std::vector<std::string>& environment, const node::JobSpec& spec,
                       const service::Home& home);

/// Of a detached actor or reservation that a part made: it outlives the entrypoint, and so must not depend on
/// that one's folder or be a part of it. Any other job is left as it is.
node::JobSpec without_family(node::JobSpec spec);

/// `entry` is NAME=VALUE.
void set_variable(std::vector<std::string>& environment, const std::string& entry);

}  // namespace rt::raylet
