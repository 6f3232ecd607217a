#pragma once

#include <string>
#include <vector>

#include "service/launch.hpp"

namespace rt::supervisor {

/// The home while this process has it. What only a running node needs is cleared on the way in and out.
class Tenancy {
 public:
  /// Throws a Failure if another process has the home.
  explicit Tenancy(service::Settings settings);
  /// After a join that failed, it also removes all that the attempt made.
  ~Tenancy();

  /// Makes what the services expect to find.
  void furnish() const;
  /// Call it once the node is up. Only then is a given token known to be right, and worth keeping.
  void settle();

 private:
  void clear() const;

  service::Settings settings_;
  service::Home home_;
  /// What was not there before.
  std::vector<std::string> new_paths_;
  Fd lock_;
};

}  // namespace rt::supervisor
