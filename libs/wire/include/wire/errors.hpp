/// The one place where KJ's exceptions become rt's.
///
/// A server refuses a call by throwing an rt::Failure, in the method or in a continuation, or by returning
/// `refusal(...)`. The caller gets the same words back from `message_of` or `await`.
#pragma once

#include <kj/async.h>

#include <string>
#include <string_view>

#include "base/failure.hpp"

namespace rt::wire {

/// The peer went away, so the call may or may not have happened.
class LinkLost : public Failure {
 public:
  using Failure::Failure;
};

/// A broken promise whose message is written for the user.
kj::Exception refusal(std::string_view message);

/// The message, without what KJ adds on the way.
std::string message_of(const kj::Exception& exception);

bool is_link_lost(const kj::Exception& exception);

/// Throws a LinkLost or a plain Failure.
[[noreturn]] void throw_failure(const kj::Exception& exception);

/// Runs the loop until `promise` is done, and throws a Failure if it broke.
template <class T>
T await(kj::Promise<T>&& promise, kj::WaitScope& scope) {
  try {
    return promise.wait(scope);
  } catch (const kj::Exception& exception) {
    throw_failure(exception);
  }
}

}  // namespace rt::wire
