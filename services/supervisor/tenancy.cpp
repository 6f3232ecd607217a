#include "tenancy.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "service/cluster_file.hpp"
#include "wire/token.hpp"

namespace rt::supervisor {
namespace {

bool exists(const std::string& path) {
  struct stat info {};
  return ::lstat(path.c_str(), &info) == 0;
}

void expect_token(const service::Settings& settings, const service::Home& home) {
  if (settings.token_file.empty() && !exists(home.token_file())) {
    throw Failure(
        fmt::format("cannot join the head at {} without its token\n"
                    "  copy the file `token` from the head's RT_HOME, and name it with --token-file",
                    settings.address));
  }
  wire::read_token(settings.token_file.empty() ? home.token_file() : settings.token_file);
}

}  // namespace

Tenancy::Tenancy(service::Settings settings) : settings_(std::move(settings)), home_(settings_.home) {
  if (settings_.joins) {
    expect_token(settings_, home_);
    for (const std::string& path :
         {home_.log_folder(), home_.node_key_file(), home_.lock_file(), home_.path()}) {
      if (!exists(path)) new_paths_.push_back(path);
    }
  }
  home_.create();
  lock_ = service::try_lock(home_);
  if (!lock_) {
    const std::optional<service::ClusterInfo> running = service::find_cluster(home_);
    throw Failure(fmt::format(
        "a cluster is already running in {}{}\n  end it with `rt stop`, or give the new {} another RT_HOME",
        home_.path(), running ? ", at " + running->address : "", settings_.joins ? "node" : "one"));
  }
  clear();
}

Tenancy::~Tenancy() {
  clear();
  if (settings_.is_temporary()) service::remove_tree(home_.path());
  for (const std::string& path : new_paths_) service::remove_tree(path);
}

void Tenancy::clear() const {
  ::unlink(home_.cluster_file().c_str());
  service::remove_tree(service::spill_folder(settings_));
  service::remove_tree(home_.scratch_folder());
}

void Tenancy::furnish() const {
  if (!settings_.joins) wire::ensure_token(home_.token_file());
  // The key has a token's form, and is made as safely.
  wire::ensure_token(home_.node_key_file());
  if (::mkdir(home_.scratch_folder().c_str(), 0700) != 0)
    fail_with_errno("cannot make " + home_.scratch_folder());
}

void Tenancy::settle() {
  if (!settings_.token_file.empty())
    replace_file(home_.token_file(), read_file(settings_.token_file), 0600, Durable::no);
  new_paths_.clear();
}

}  // namespace rt::supervisor
