# The control store's rows, as they are sent and as the journal keeps them.
# A field is never renumbered or removed.
@0xb5c9e2037a6d4f88;
$import "/capnp/c++.capnp".namespace("rt::proto");

using Common = import "common.capnp";

struct ClusterRecord {
  clusterId @0 :Text;
  epoch @1 :UInt64;
  lastJob @2 :UInt32;
  lastNode @3 :UInt32;
}

struct NodeInfo {
  name @0 :Text;
  # A node that registers under a known name keeps that node's id, with the next incarnation.
  address @1 :Text;
  resources @2 :Common.Bundle;
  labels @3 :List(Label);

  struct Label {
    key @0 :Text;
    value @1 :Text;
  }
}

struct NodeRecord {
  owner @0 :Common.Owner;
  info @1 :NodeInfo;
  alive @2 :Bool;
  startedMs @3 :Int64;
}

struct JobRecord {
  id @0 :UInt32;
  name @1 :Text;
  argv @2 :List(Text);
  libraryHash @3 :Text;
  # SHA-256, in hexadecimal.
  owner @4 :Common.Owner;
  requestId @5 :UInt64;
  outcome @6 :Common.JobOutcome;
  tasks @7 :Common.TaskCounts;
  startedMs @8 :Int64;
  endedMs @9 :Int64;
  libraryBytes @10 :UInt64;
}

struct NameHolder {
  actor @0 :Common.ObjectId;
  className @1 :Text;
  job @2 :UInt32;
}
