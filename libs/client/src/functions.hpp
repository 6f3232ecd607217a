/// The functions that the job's libraries registered as they loaded.
#pragma once

#include <rt/abi.h>

#include <string>
#include <string_view>

#include "session.hpp"

struct rt_function {
  void (*thunk)(const rt_call*) = nullptr;
  rt::ipc::FunctionKey key = 0;
  uint64_t signature = 0;
  std::string name;
  /// Whether the raylet has been told of it. Guarded by the session's lock.
  mutable bool is_defined = false;
};

namespace rt::client {

/// Null if this process has no such function.
const rt_function* function_by_key(ipc::FunctionKey key);
/// Null if there is none, or if several look alike.
const rt_function* function_by_signature(uint64_t signature);

/// Introduces `function` to the raylet, unless that was done.
void define(Session& session, const rt_function& function);

/// The NAME in a compiler's "... = NAME]", or a mangled type as it is written.
std::string name_in(std::string_view spelling);

}  // namespace rt::client
