/// A node's home must not pass for an unused one once the node has stopped: the cure is to join again.
#pragma once

#include <optional>
#include <string>

#include "service/home.hpp"
#include "service/launch.hpp"

namespace rt::cli {

/// Keeps in the home which head it joins, or that it is now a head's own.
void remember_role(const service::Settings& settings);

/// For a home in which nothing runs. If it is a joined node's, this is the command that starts that again.
std::optional<std::string> command_to_rejoin(const service::Home& home);

}  // namespace rt::cli
