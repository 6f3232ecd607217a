# The same content as ipc::Submit for a task with no options.
@0xf0b3a5c7d9e1f243;

struct Id {
  node @0 :UInt32;
  incarnation @1 :UInt32;
  serial @2 :UInt64;
}

struct SubmitMessage {
  id @0 :Id;
  function @1 :UInt64;
  arguments @2 :Data;
  dependencies @3 :List(Id);
}
