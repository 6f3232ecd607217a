# The control store. It answers a call only once all that the answer rests on is durable, and it answers the
# calls that change something in the order in which they came.
@0xa17e5d90c4283b6f;
$import "/capnp/c++.capnp".namespace("rt::proto");

using Common = import "common.capnp";
using Records = import "records.capnp";
using import "raylet.capnp".Raylet;

interface Registration {
  # A node is alive while it holds this. When it goes, the node's running jobs fail and its names are freed.
}

interface Control extends(Common.Service) {
  describe @0 () -> (clusterId :Text, epoch :UInt64, dashboardUrl :Text);

  registerNode @1 (info :Records.NodeInfo, raylet :Raylet)
      -> (owner :Common.Owner, epoch :UInt64, clusterId :Text, registration :Registration);

  listNodes @2 () -> (nodes :List(Records.NodeRecord));

  getRaylet @3 (node :UInt32) -> (raylet :Raylet);
  # Node 0 is the head's. A raylet that is being restarted is awaited for a few seconds.

  addJob @4 (owner :Common.Owner, requestId :UInt64, name :Text, argv :List(Text), library :Data)
      -> (job :UInt32, libraryHash :Text);
  # The node numbers its requests. A repeat by the same incarnation gives the same job.

  finishJob @5 (job :UInt32, outcome :Common.JobOutcome, tasks :Common.TaskCounts);
  # The first outcome stands. It frees the job's names.

  listJobs @6 (limit :UInt32) -> (jobs :List(Records.JobRecord));
  # The newest `limit`, oldest first.

  getJob @7 (job :UInt32) -> (job :Records.JobRecord);
  # Unset if there is no such job.

  deleteJob @8 (job :UInt32);
  # Refused while the job runs. Its log goes too, and its library unless another job uses it.

  getLibrary @9 (hash :Text) -> (library :Data);

  claimName @10 (name :Text, holder :Records.NameHolder) -> (holder :Records.NameHolder);
  # Gives whoever holds the name afterwards: the claim won if that is the claimant's actor.
  # Refused if the claimant's job is not running.

  releaseName @11 (name :Text, actor :Common.ObjectId);
  # Does nothing unless that actor holds the name.

  findName @12 (name :Text) -> (holder :Records.NameHolder);
  # Unset if nobody holds it.
}
