/// A real S3 server for tests: SeaweedFS, which `scripts/setup --test` installs where it can.
#pragma once

#include "support/sandbox.hpp"

namespace rt::test {

/// Whether the server is installed, and this process has moved to a network that has only loopback. The first
/// call must come before any thread starts.
bool can_serve_s3();

/// Starts it on first use, with the bucket `models`, and sets AWS's variables to the keys of `writer`, which
/// may do anything. The key `reader` may only read. Each one's secret is "secret".
void use_s3_server();

}  // namespace rt::test
