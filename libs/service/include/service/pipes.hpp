/// Reading a child's output as it comes, beside other things to wait for.
#pragma once

#include "base/files.hpp"

namespace rt::service {

Fd without_blocking(Fd end);

/// Appends what `pipe` holds now, and closes it at its end. It stops once it has `most_bytes`, so that a
/// child that never pauses cannot keep a deadline from being seen.
void read_waiting(Fd& pipe, size_t most_bytes, std::string& into);

}  // namespace rt::service
