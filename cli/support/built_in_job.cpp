#include "support/built_in_job.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "service/install.hpp"
#include "service/sockets.hpp"
#include "support/head.hpp"
#include "support/output.hpp"

namespace rt::cli {

JobRequest built_in_job(const std::string& name, std::vector<std::string> settings, const JobFlags& flags) {
  return {.path = fmt::format("{}/{}.so", service::Install::of_this_program().library_folder(), name),
          .name = name,
          .program = "rt " + name,
          .arguments = std::move(settings),
          .flags = flags};
}

void add_terminal_settings(std::vector<std::string>& settings) {
  winsize size{};
  const char* kind = std::getenv("TERM");
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb"))
    return;
  settings.push_back(fmt::format("columns={}", size.ws_col > 0 ? size.ws_col : 80));
  settings.push_back(fmt::format("lines={}", size.ws_row > 0 ? size.ws_row : 24));
}

std::optional<std::string> remote_head() {
  const std::optional<service::ClusterInfo> head = find_head(service::Home::from_environment());
  if (!head || !head->raylet_address.empty() || service::Endpoint::parse(head->address).is_loopback())
    return std::nullopt;
  return head->address;
}

std::string lasting_path(const std::string& path) {
  const std::optional<std::string> head = remote_head();
  if (!head || path.starts_with("s3://")) return path;
  std::string whole = read_path(path, "--out");
  print_to_stderr(fmt::format("note: the job runs on the head at {}, and writes {} there\n", *head, whole));
  return whole;
}

}  // namespace rt::cli
