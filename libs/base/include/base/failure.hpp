/// The three ways things go wrong: a fault travels to a user's `get` as a value, a failure ends the operation
/// at hand, and a broken assertion is a bug in rt.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rt {

/// The numbers are the status codes of <rt/abi.h>, and never change.
enum class FaultKind : uint8_t {
  none = 0,
  task_error = 1,
  worker_crashed = 2,
  actor_died = 3,
  object_lost = 4,
  cancelled = 5,
  timeout = 6,
  unschedulable = 7,
  out_of_memory = 8,
  deadlock = 9,
  invalid_argument = 10,
  not_found = 11,
  name_taken = 12,
  type_mismatch = 13,
  out_of_disk = 14,
};

/// The name of the public error class, such as "WorkerCrashed".
std::string_view name_of(FaultKind kind);

struct Fault {
  FaultKind kind = FaultKind::none;
  std::string message;
  explicit operator bool() const { return kind != FaultKind::none; }
};

/// Its message is written for the user: what failed, where, why, and what to do.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws a Failure of `what` followed by the meaning of `errno`.
[[noreturn]] void fail_with_errno(std::string_view what);

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace rt

/// Stays on in release builds.
#define RT_ASSERT(condition) ((condition) ? void() : ::rt::assertion_failed(#condition, __FILE__, __LINE__))
