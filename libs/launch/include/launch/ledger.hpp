/// The machines that a home's autoscaler holds. They are written down first, so that no crash loses one.
#pragma once

#include <string>
#include <vector>

#include "service/home.hpp"

namespace rt::launch {

/// `script` is what provides it, or empty for Slurm.
void note_machine(const service::Home& home, const std::string& name, const std::string& script);

std::vector<std::string> noted_machines(const service::Home& home);

/// Returns it to its provider, and then strikes it out. That does no harm if it was never granted.
void return_machine(const service::Home& home, const std::string& name);

void forget_machines(const service::Home& home);

}  // namespace rt::launch
