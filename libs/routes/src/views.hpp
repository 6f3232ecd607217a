/// The JSON of each record. Scripts read these keys, so they are added to and never renamed.
#pragma once

#include "base/json.hpp"
#include "wire/raylet.capnp.h"
#include "wire/records.capnp.h"

namespace rt::routes {

Json view(proto::JobRecord::Reader job);
Json view(proto::NodeRecord::Reader node);
Json view(proto::NodeStatus::Reader status);

template <class List>
Json view_all(List records) {
  Json::Array items;
  for (auto record : records) items.push_back(view(record));
  return items;
}

}  // namespace rt::routes
