/// A job's driver is another process, so it cannot read the command's pipes or standard input.
#pragma once

#include <string>

#include "support/interrupt.hpp"

namespace rt::cli {

/// Whether `path` is "-", a pipe or a device, or names one of this process's descriptors.
bool needs_spooling(const std::string& path);

/// Copies all of `path` to the new file `copy`, or stops early at an interrupt. Throws a Failure if there
/// is more than `max_bytes`.
void spool(const std::string& path, const std::string& copy, size_t max_bytes, const Interrupt& interrupt);

}  // namespace rt::cli
