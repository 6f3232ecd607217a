/// Where rt's own parts are. They are found from the running program, so an installation can be moved.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace rt::service {

/// A prefix with bin/rt, lib/rt and include. The build folder is one.
class Install {
 public:
  explicit Install(std::string prefix) : prefix_(std::move(prefix)) {}
  /// The installation that holds the running program, which is in bin or in lib/rt.
  static Install of_this_program();

  const std::string& prefix() const { return prefix_; }
  std::string command() const { return prefix_ + "/bin/rt"; }
  std::string include_folder() const { return prefix_ + "/include"; }
  std::string library_folder() const { return prefix_ + "/lib/rt"; }
  /// `name` is such as "worker", for lib/rt/rt-worker.
  std::string service(std::string_view name) const { return library_folder() + "/rt-" + std::string(name); }

 private:
  std::string prefix_;
};

}  // namespace rt::service
