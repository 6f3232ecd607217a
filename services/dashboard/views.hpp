/// The JSON of each record. Scripts read these keys, so they are added to and never renamed.
#pragma once

#include "base/json.hpp"
#include "wire/raylet.capnp.h"
#include "wire/records.capnp.h"

namespace rt::dashboard {

Json view(proto::JobRecord::Reader job);
Json view(proto::NodeRecord::Reader node);
/// Adds `total`, `free`, `store`, `workers` and `pending` to an object.
void add_status(Json& object, proto::NodeStatus::Reader status);

}  // namespace rt::dashboard
