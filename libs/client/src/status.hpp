/// Turns exceptions into the status codes of <rt/abi.h>.
#pragma once

#include <rt/abi.h>

#include <new>
#include <string>

#include "base/failure.hpp"

namespace rt::client {

/// A Failure of a given kind. A plain one counts as an invalid argument.
struct Refusal : Failure {
  Refusal(FaultKind kind, const std::string& message) : Failure(message), kind(kind) {}
  FaultKind kind;
};

/// Keeps `message` for rt_last_error.
rt_status report(FaultKind kind, std::string_view message);

template <class Body>
rt_status guarded(Body body) noexcept {
  try {
    body();
    return RT_OK;
  } catch (const Refusal& refusal) {
    return report(refusal.kind, refusal.what());
  } catch (const std::bad_alloc&) {
    return report(FaultKind::out_of_memory, "this process is out of memory");
  } catch (const std::exception& failure) {
    return report(FaultKind::invalid_argument, failure.what());
  }
}

}  // namespace rt::client
