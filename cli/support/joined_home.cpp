#include "support/joined_home.hpp"

#include <unistd.h>

#include "base/files.hpp"

namespace rt::cli {
namespace {

std::string joined_file(const service::Home& home) { return home.path() + "/joined"; }

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

}  // namespace

void remember_role(const service::Settings& settings) {
  const service::Home home(settings.home);
  if (!settings.joins) {
    ::unlink(joined_file(home).c_str());
  } else if (exists(home.node_key_file())) {
    replace_file(joined_file(home), settings.address, 0600, Durable::no);
  }
}

std::optional<std::string> command_to_rejoin(const service::Home& home) {
  std::optional<std::string> address = try_read_file(joined_file(home));
  // `rt start --block` has no home to write in the first time. Only a head has a journal.
  if (!address && exists(home.service_log("raylet")) && !exists(home.journal_folder())) address = "HOST:PORT";
  if (!address) return std::nullopt;
  return "rt start --address " + *address;
}

}  // namespace rt::cli
