/// The ways to get a shell on a host.
#pragma once

#include <string>
#include <vector>

#include "launch/host_list.hpp"

namespace rt::launch {

/// What is added to the user's own configuration. Each is empty unless given.
struct SshOptions {
  std::string port;
  std::string identity_file;
  std::string config_file;
};

struct Login {
  enum class Kind : uint8_t { local, ssh, slurm };
  Kind kind = Kind::local;
  /// For messages, and the name of the host's node.
  std::string name;
  /// Runs `sh` there, which reads its commands from standard input.
  std::vector<std::string> argv;
};

/// Whether it is `localhost`, or this host's name or address. No name is looked up.
bool is_this_host(const Host& host);

/// Over ssh, unless it is this host.
Login login_to(const Host& host, const SshOptions& ssh);

/// Why a login has ended before it should, from its `waitpid` status and its errors; and what to do.
std::string explain_login_failure(const Login& login, int status, const std::string& errors);

}  // namespace rt::launch
