# Types that several interfaces share. `wire/convert.hpp` maps them to those of libs/base.
# The journal stores some of them, so a field is never renumbered or removed.
@0xd3f1a7c45b9e2801;
$import "/capnp/c++.capnp".namespace("rt::proto");

interface Service {
  # What every bootstrap capability extends. A link is up once `hello` has answered.

  hello @0 () -> (protocol :UInt32, version :Text);
}

struct Owner {
  node @0 :UInt32;
  incarnation @1 :UInt32;
}

struct ObjectId {
  node @0 :UInt32;
  incarnation @1 :UInt32;
  serial @2 :UInt64;
}

struct Bundle {
  # CPUs, GPUs and custom amounts are in ten-thousandths.

  cpus @0 :Int64;
  overheadCpus @1 :Int64;
  gpus @2 :Int64;
  memoryBytes @3 :Int64;
  gpuMemoryBytes @4 :Int64;
  custom @5 :List(Custom);

  struct Custom {
    name @0 :Text;
    amount @1 :Int64;
  }
}

enum JobState {
  running @0;
  succeeded @1;
  failed @2;
  stopped @3;
}

struct JobOutcome {
  state @0 :JobState;
  exitCode @1 :Int32;
  message @2 :Text;
}

struct TaskCounts {
  submitted @0 :UInt64;
  finished @1 :UInt64;
  failed @2 :UInt64;
  retried @3 :UInt64;
}

struct LogRecord {
  stream @0 :Stream;
  source @1 :Source;
  function @2 :Text;
  pid @3 :UInt32;
  node @4 :UInt32;
  text @5 :Data;

  enum Stream {
    out @0;
    err @1;
  }

  enum Source {
    driver @0;
    worker @1;
    rt @2;
  }
}
