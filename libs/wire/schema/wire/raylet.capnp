# What a node offers to its peers, the command line and the dashboard.
@0xe84b60d2971c3f15;
$import "/capnp/c++.capnp".namespace("rt::proto");

using Common = import "common.capnp";

struct JobSpec {
  name @0 :Text;
  library @1 :Data;
  libraryPath @2 :Text;
  # Where the submitter read `library`, as an absolute path: for messages, and for libraries beside it.
  argv @3 :List(Text);
  # All that `main` gets, `argv[0]` included.
  directory @4 :Text;
  environment @5 :List(Text);
  # The submitter's own, as NAME=VALUE. Like `directory`, it holds on the submitter's host. It is never stored.
  files @6 :Data;
  # The archive of `--working-dir`, or empty.
  variables @7 :List(Text);
  # `--env`, as NAME=VALUE. It holds on every host, and is never stored.
  submitterHost @8 :Text;
  # The submitter's `host_key()`.
  priority @9 :Int32;
  submissionId @10 :Text;
  # Set for an entrypoint, which runs on without its submitter. JobRecord describes this and the next.
  submission @11 :Text;
}

interface Attachment {
  # A submitter's hold on its job. Dropping it stops the job.

  read @0 () -> (records :List(Common.LogRecord), outcome :Common.JobOutcome);
  # Waits for output. `outcome` is set once the job has ended, the control store knows it, and these are the
  # last records. One call is in progress at a time.

  stop @1 ();
  # Answers at once; `read` reports the end.
}

enum ListKind {
  tasks @0;
  actors @1;
  groups @2;
  objects @3;
  functions @4;
  spans @5;
  demands @6;
}

struct NodeStatus {
  total @0 :Common.Bundle;
  free @1 :Common.Bundle;
  storeUsedBytes @2 :UInt64;
  storeCapacityBytes @3 :UInt64;
  workers @4 :UInt32;
  pendingDemand @5 :List(Text);
  # A line for each kind of request that waits, such as "12 tasks of 1 CPU".
  spilledBytes @6 :UInt64;
  sentBytes @7 :UInt64;
  # Of objects, to other nodes, since the raylet started.
  systemCpus @8 :Int64;
  overheadCpus @9 :Int64;
  # In ten-thousandths: what is kept out of `total` for the services, and what is granted but not to be used.
  load @10 :Load;
  usage @11 :Data;
  # `ipc::to_bytes` of a `talk::Usage`.

  struct Load {
    # The latest sample, whatever the cause of the load.

    busyCpus @0 :Float64;
    memoryUsedBytes @1 :UInt64;
    memoryLimitBytes @2 :UInt64;
    busyGpus @3 :Float64;
    gpuMemoryUsedBytes @4 :UInt64;
    gpuMemoryBytes @5 :UInt64;
    # 0 if no driver reports on the GPUs.
  }
}

struct Metric {
  # One series of a job's own metric.

  job @0 :UInt32;
  kind @1 :Kind;
  name @2 :Text;
  help @3 :Text;
  labels @4 :List(Text);
  # Keys and values in turn.
  value @5 :Float64;
  # Of a histogram, its sum.
  bounds @6 :List(Float64);
  buckets @7 :List(Float64);
  # One more than `bounds`, and not cumulative.

  enum Kind {
    counter @0;
    gauge @1;
    histogram @2;
  }
}

interface Raylet extends(Common.Service) {
  # It is also the bootstrap capability of the node's own port.

  submit @0 (spec :JobSpec) -> (job :UInt32, attachment :Attachment);
  # Fails, with the cause, if the library is refused. A job that is queued is answered for at once, too.

  stopJob @1 (job :UInt32);
  # Answers once the job has ended and the control store knows it; at once if it is not running here.

  readLog @2 (job :UInt32, offset :UInt64, wait :Bool)
      -> (records :List(Common.LogRecord), nextOffset :UInt64, ended :Bool);
  # Reads the log file of any job, past ones too, from 0 or an earlier `nextOffset`. `ended` says that the job
  # is not running and that no record follows these. With `wait`, it answers only with records or `ended`.

  list @3 (kind :ListKind, job :UInt32, limit :UInt32, state :Text, text :Text, details :Bool)
      -> (json :Text, total :UInt64, dropped :UInt64);
  # An array of flat objects, whose keys are a table's columns. The rest is as in `node::Query` and `node::Page`.

  status @4 () -> (status :NodeStatus);

  removeLog @5 (job :UInt32);
  # The job, whose driver ran here, has left the history. The control store calls it, once at most.

  readLines @6 (job :UInt32, offset :UInt64, backwards :Bool, search :Text) -> (json :Text);
  # The log as a page shows it: see `read_lines`.

  runs @7 (job :UInt32) -> (json :Text);
  # Of a job whose home is here. Job 0 gives the summaries of the latest jobs' runs.

  metrics @8 () -> (metrics :List(Metric));

  samples @9 (seconds :UInt32) -> (json :Text);
  # The node's load over that long. Asking makes it sample often for a while.
}
