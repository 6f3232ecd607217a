#pragma once

#include "clerk.hpp"
#include "node/node.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {

using ListCall = capnp::CallContext<proto::Raylet::ListParams, proto::Raylet::ListResults>;

/// Answers with the node's rows as JSON. The hot thread writes only a short list itself.
kj::Promise<void> answer_list(const node::Node& node, Clerk& clerk, ListCall call);

}  // namespace rt::raylet
