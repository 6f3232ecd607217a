#include "launch/login.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "launch/channel.hpp"
#include "service/process.hpp"
#include "service/sockets.hpp"
#include "service/terminal_text.hpp"

namespace rt::launch {
namespace {

/// `{}` in a fix stands for the user's own ssh command to the host.
struct Symptom {
  const char* sign;
  const char* cause;
  const char* fix;
};

constexpr std::array ssh_symptoms{
    Symptom{"Could not resolve hostname", "the name is unknown",
            "check its spelling, or add it to ~/.ssh/config or /etc/hosts"},
    Symptom{"IDENTIFICATION HAS CHANGED", "its host key has changed",
            "if you know why, remove the old one with `ssh-keygen -R`, and run `{}` once"},
    Symptom{"Host key verification failed", "its host key is not known here",
            "run `{}` once, and accept the key"},
    Symptom{"UNPROTECTED PRIVATE KEY", "other users may read the key's file", "run `chmod 600` on it"},
    Symptom{"Permission denied (", "it refused the key",
            "`{}` must work with no password: use ssh-copy-id, ssh-add, or -i FILE"},
    Symptom{"Connection refused", "it refused the connection", "start sshd there, or give its port with -p"},
    Symptom{"No route to host", "there is no route to it", "check its address, and that it is on"},
    Symptom{"Network is unreachable", "there is no route to it",
            "check its address, and this host's network"},
    Symptom{"timed out", "the connection timed out",
            "check that it is on, and that no firewall drops ssh's port"},
};

/// `-T` and these override settings that suit a person at a terminal. A dead link is noticed in a minute.
constexpr std::array ssh_settings{"BatchMode=yes", "RemoteCommand=none", "ServerAliveInterval=10",
                                  "ServerAliveCountMax=6"};

}  // namespace

bool is_this_host(const Host& host) {
  if (host.login != host.name()) return false;
  utsname system{};
  ::uname(&system);
  const std::string own = system.nodename;
  return host.login == "localhost" || host.login == service::loopback_host || host.login == "::1" ||
         host.login == own || host.login == own.substr(0, own.find('.')) ||
         std::ranges::count(service::interfaces(), host.login, &service::Interface::address) > 0;
}

Login login_to(const Host& host, const SshOptions& ssh) {
  if (is_this_host(host)) return {Login::Kind::local, host.name(), {"/bin/sh"}};
  std::vector<std::string> argv{"ssh", "-T"};
  for (const char* setting : ssh_settings) argv.insert(argv.end(), {"-o", setting});
  if (!ssh.config_file.empty()) argv.insert(argv.end(), {"-F", ssh.config_file});
  if (!ssh.port.empty()) argv.insert(argv.end(), {"-p", ssh.port});
  if (!ssh.identity_file.empty()) argv.insert(argv.end(), {"-i", ssh.identity_file});
  // The user's shell may be of any kind, and has only to run this one word.
  argv.insert(argv.end(), {host.login, "sh"});
  return {Login::Kind::ssh, host.name(), argv};
}

std::string explain_login_failure(const Login& login, int status, const std::string& errors) {
  const std::string quoted = service::quote_last_lines(errors);
  if (login.kind != Login::Kind::ssh)
    return fmt::format("{} {}{}", login.kind == Login::Kind::slurm ? "srun" : "rt-agent",
                       service::describe_exit(status), quoted);
  std::string command = "ssh";
  for (size_t i = 2 + 2 * ssh_settings.size(); i + 1 < login.argv.size(); ++i)
    command += " " + service::shell_word(login.argv[i]);
  for (const Symptom& symptom : ssh_symptoms) {
    if (errors.find(symptom.sign) == std::string::npos) continue;
    return fmt::format("cannot log in: {}{}\n  {}", symptom.cause, quoted,
                       fmt::format(fmt::runtime(symptom.fix), command));
  }
  return fmt::format("ssh {}{}\n  check that `{} true` works", service::describe_exit(status), quoted,
                     command);
}

}  // namespace rt::launch
