# The control store. It answers a call only once all that the answer rests on is durable, and it answers the
# calls that change something in the order in which they came.
@0xa17e5d90c4283b6f;
$import "/capnp/c++.capnp".namespace("rt::proto");

using Common = import "common.capnp";
using Records = import "records.capnp";
using import "raylet.capnp".Raylet;

interface Control extends(Common.Service) {
  describe @0 () -> (clusterId :Text, epoch :UInt64, dashboardUrl :Text, dashboardIsLocal :Bool,
                     autoscaler :Text);
  # A local dashboard is bound to the loopback of the head's host. `autoscaler` is the outlook's note.

  registerNode @1 (info :Records.NodeInfo, raylet :Raylet)
      -> (owner :Common.Owner, epoch :UInt64, clusterId :Text, name :Text);
  # The former life of a node with the same key is dead at once. Unless the node is the head's, its address is
  # dialled first, so it must be serving already. From the answer on, the node lives while it keeps asking.

  listNodes @2 () -> (nodes :List(Records.NodeRecord));

  getRaylet @3 (node :UInt32) -> (raylet :Raylet, address :Text);
  # Node 0 is the head's. A raylet that is being restarted is awaited for a few seconds.

  addJob @4 (owner :Common.Owner, requestId :UInt64, name :Text, argv :List(Text), library :Data,
             files :Data, priority :Int32, submissionId :Text, submission :Text, parent :UInt32)
      -> (job :UInt32, libraryHash :Text, filesHash :Text, admitted :Bool);
  # The node numbers its requests. A repeat by the same incarnation gives the same job. A job with a `parent` and no
  # `files` gets the parent's; `filesHash` is empty if there are none. A job that is not admitted is queued: see
  # `admitJob`.

  finishJob @5 (job :UInt32, outcome :Common.JobOutcome, tasks :Common.TaskCounts, lastOutput :Data);
  # The first outcome stands. It frees the job's names.

  listJobs @6 (limit :UInt32) -> (jobs :List(Records.JobRecord));
  # The newest `limit` that have no parent, oldest first.

  getJob @7 (job :UInt32, submissionId :Text) -> (job :Records.JobRecord);
  # The job of that `submissionId`, or else of that number. Unset if there is neither.

  deleteJob @8 (job :UInt32);
  # Refused while the job runs. Its log goes too, and its library unless another job uses it.

  getLibrary @9 (hash :Text) -> (library :Data);
  # A job's library, or its files.

  resumeNode @10 (owner :Common.Owner, clusterId :Text, raylet :Raylet) -> (fenced :Text);
  # Comes first on a new link. `fenced` is empty, or says why the node is no part of this cluster.

  ask @11 (owner :Common.Owner, question :Data) -> (answer :Data);
  # `ipc::to_bytes` of a `talk::Question` and of its `talk::Answer`. Claim, Release, Find and Leave are answered in
  # order; the others may overtake them.

  admitJob @12 (job :UInt32) -> (admitted :Bool);
  # Whether the job has left the queue. Its node polls. Refused if the job has ended.

  drainNode @13 (node :UInt32, withinMs :UInt64);
  # Answers once the request is durable, not when the node has left. Refused for the head's node.

  makeSignInPath @14 () -> (path :Text);
  # After the dashboard's URL, it is a link that signs one browser in.

  setOutlook @15 (outlook :Data);
  # `ipc::to_bytes` of a `talk::Outlook`.
}
