#include "base/failure.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace rt {

std::string_view name_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::none: return "";
    case FaultKind::task_error: return "TaskError";
    case FaultKind::worker_crashed: return "WorkerCrashed";
    case FaultKind::actor_died: return "ActorDied";
    case FaultKind::object_lost: return "ObjectLost";
    case FaultKind::cancelled: return "Cancelled";
    case FaultKind::timeout: return "Timeout";
    case FaultKind::unschedulable: return "Unschedulable";
    case FaultKind::out_of_memory: return "OutOfMemory";
    case FaultKind::deadlock: return "Deadlock";
    case FaultKind::invalid_argument: return "InvalidArgument";
    case FaultKind::not_found: return "NotFound";
    case FaultKind::name_taken: return "NameTaken";
    case FaultKind::type_mismatch: return "TypeMismatch";
    case FaultKind::out_of_disk: return "OutOfDisk";
  }
  return "Error";
}

void fail_with_errno(std::string_view what) {
  const int code = errno;
  throw Failure(std::string(what) + ": " + std::generic_category().message(code));
}

void assertion_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "rt has a bug: `%s` is false at %s:%d\n", condition, file, line);
  std::abort();
}

}  // namespace rt
