/// Every failure is one of these, and its message says what failed, where and why.
#pragma once

#include <rt/abi.h>

#include <stdexcept>

namespace rt {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/// A function threw.
struct TaskError : Error {
  using Error::Error;
};
/// The process that ran a task died, and no retries were left.
struct WorkerCrashed : Error {
  using Error::Error;
};
/// The actor crashed, was killed, or failed to start.
struct ActorDied : Error {
  using Error::Error;
};
/// The value no longer exists.
struct ObjectLost : Error {
  using Error::Error;
};
struct Cancelled : Error {
  using Error::Error;
};
/// A task ran past its `timeout`, or `get` past its own.
struct Timeout : Error {
  using Error::Error;
};
/// No node could ever meet the request.
struct Unschedulable : Error {
  using Error::Error;
};
/// The request needs what is held by those who wait for it.
struct Deadlock : Unschedulable {
  using Unschedulable::Unschedulable;
};
/// The object store is full, or a task was killed for want of memory and had no retries left.
struct OutOfMemory : Error {
  using Error::Error;
};
/// The object store is full, and so is the disk that it spills to.
struct OutOfDisk : OutOfMemory {
  using OutOfMemory::OutOfMemory;
};
/// A call into rt made no sense, such as one for -1 CPUs.
struct InvalidArgument : Error {
  using Error::Error;
};
/// No actor has the name.
struct NotFound : Error {
  using Error::Error;
};
/// Another actor has the name.
struct NameTaken : Error {
  using Error::Error;
};
/// An actor, a method or a value is not of the type that the caller expects.
struct TypeMismatch : Error {
  using Error::Error;
};

namespace detail {

[[noreturn]] inline void raise(rt_status status) {
  const char* message = rt_last_error();
  switch (status) {
    case RT_TASK_ERROR: throw TaskError(message);
    case RT_WORKER_CRASHED: throw WorkerCrashed(message);
    case RT_ACTOR_DIED: throw ActorDied(message);
    case RT_OBJECT_LOST: throw ObjectLost(message);
    case RT_CANCELLED: throw Cancelled(message);
    case RT_TIMEOUT: throw Timeout(message);
    case RT_UNSCHEDULABLE: throw Unschedulable(message);
    case RT_DEADLOCK: throw Deadlock(message);
    case RT_OUT_OF_MEMORY: throw OutOfMemory(message);
    case RT_OUT_OF_DISK: throw OutOfDisk(message);
    case RT_INVALID_ARGUMENT: throw InvalidArgument(message);
    case RT_NOT_FOUND: throw NotFound(message);
    case RT_NAME_TAKEN: throw NameTaken(message);
    case RT_TYPE_MISMATCH: throw TypeMismatch(message);
    default: throw Error(message);
  }
}

inline void check(rt_status status) {
  if (status != RT_OK) raise(status);
}

}  // namespace detail
}  // namespace rt
