/// The control store's records as messages. The journal keeps the same ones that the service sends.
#pragma once

#include "control/records.hpp"
#include "wire/records.capnp.h"

namespace rt::journal {

control::ClusterRecord read(proto::ClusterRecord::Reader from);
control::NodeInfo read(proto::NodeInfo::Reader from);
control::NodeRecord read(proto::NodeRecord::Reader from);
control::JobRecord read(proto::JobRecord::Reader from);
control::NameRecord read(proto::NameRecord::Reader from);

void write(proto::ClusterRecord::Builder to, const control::ClusterRecord& cluster);
void write(proto::NodeInfo::Builder to, const control::NodeInfo& info);
void write(proto::NodeRecord::Builder to, const control::NodeRecord& node);
void write(proto::JobRecord::Builder to, const control::JobRecord& job);
void write(proto::NameRecord::Builder to, const control::NameRecord& name);

}  // namespace rt::journal
