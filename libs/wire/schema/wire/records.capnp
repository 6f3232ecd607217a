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
  # The control store makes it unique among the live nodes: host, host-2.
  address @1 :Text;
  # HOST:PORT of the node's own port. A host that is loopback or empty stands for the head's host.
  resources @2 :Common.Bundle;
  # `gpus` counts whole devices, and `gpuMemoryBytes` is that of the largest.
  labels @3 :List(Label);
  key @4 :Text;
  # Random, and kept in the node's home. A known key keeps its node's id, with the next incarnation.
  isHead @5 :Bool;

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
  draining @4 :Bool;
  drainWithinMs @5 :Int64;
  endedMs @6 :Int64;
  causeOfDeath @7 :Text;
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
  filesHash @11 :Text;
  # Of the working folder's archive. Empty if there is none.
  filesBytes @12 :UInt64;
  priority @13 :Int32;
  queued @14 :Bool;
  # It waits for its turn. `outcome` says `running` meanwhile.
  detached @15 :Bool;
  submissionId @16 :Text;
  # Unique in the history. Empty unless the job is an entrypoint, which came through Ray's Jobs API.
  submission @17 :Text;
  # What that API reports back about an entrypoint, as a JSON object.
  parent @18 :UInt32;
  # The entrypoint that submitted it, or 0. Users see the two as one job.
  lastOutput @19 :Data;
  # Of a job that failed: the end of its log.
}

struct NameRecord {
  id @0 :Common.ObjectId;
  className @1 :Text;
  job @2 :UInt32;
  name @3 :Text;
}
