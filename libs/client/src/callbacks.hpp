#pragma once

namespace rt::client {

/// Waits a while for the callback that is running, and lets no other start, since what they use is about to
/// go.
void stop_callbacks();

}  // namespace rt::client
