/// How a wait for other members ends without them.
#pragma once

#include "base/failure.hpp"

namespace rt::collective {

/// The call was aborted, or a connection broke. The roll usually tells the cause better than this does.
struct Interrupted : Failure {
  explicit Interrupted(const std::string& what = "the call was aborted", int peer = -1)
      : Failure(what), peer(peer) {}
  /// The rank at the other end of the connection, if one broke.
  int peer;
};

/// What the user gets as an rt::CollectiveError.
struct GroupFailure : Failure {
  using Failure::Failure;
};

}  // namespace rt::collective
