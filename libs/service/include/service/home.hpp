/// RT_HOME: the folder that holds one cluster's state, token and logs.
#pragma once

#include <string>
#include <string_view>

#include "base/ids.hpp"

namespace rt::service {

/// The paths inside one home. No socket lives here, so the path may be long.
class Home {
 public:
  /// A relative path is resolved now, since the services run in another folder.
  explicit Home(const std::string& path);
  /// RT_HOME, or else ~/.rt.
  static Home from_environment();

  /// Makes the folder, with mode 0700, and its `logs`. Throws a Failure if it belongs to another user.
  void create() const;

  const std::string& path() const { return path_; }
  std::string token_file() const { return path_ + "/token"; }
  std::string http_token_file() const { return path_ + "/http-token"; }
  /// A random key, by which the control store knows this node again after a restart.
  std::string node_key_file() const { return path_ + "/node-key"; }
  std::string lock_file() const { return path_ + "/lock"; }
  std::string cluster_file() const { return path_ + "/cluster.json"; }
  std::string journal_folder() const { return path_ + "/journal"; }
  std::string log_folder() const { return path_ + "/logs"; }
  /// For files that nothing needs once their cluster has stopped. It is emptied at each start and stop.
  std::string scratch_folder() const { return path_ + "/rt-scratch"; }
  /// `name` is such as "raylet".
  std::string service_log(std::string_view name) const;
  std::string job_log(JobId job) const;

 private:
  std::string path_;
};

/// Removes a folder and all in it, as far as it can. It follows no link.
void remove_tree(const std::string& path);

}  // namespace rt::service
