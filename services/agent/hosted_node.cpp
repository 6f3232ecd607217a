#include "hosted_node.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>

#include "launch/slurm.hpp"
#include "service/cluster_file.hpp"
#include "service/process.hpp"

namespace rt::agent {
namespace {

/// Only a home that has this file is ever removed.
std::string mark_file(const service::Home& home) { return home.path() + "/made-by-agent"; }

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

}  // namespace

HostedNode::HostedNode(const launch::Start& order) {
  service::Settings settings = service::from_arguments(order.settings);
  if (order.is_under_slurm) launch::apply_slurm_grant(settings.node.flags);
  const bool is_users_home = settings.home.starts_with('/') && !settings.is_temporary();
  if (settings.is_temporary()) {
    settings.home = scratch_.emplace().path();
  } else if (!is_users_home) {
    const service::Home parent = service::Home::from_environment();
    parent.create();
    settings.home = parent.path() + "/hosts/" + settings.home;
  }
  const service::Home home(settings.home);
  if (service::lock_holder(home))
    throw Failure(fmt::format(
        "a node is already running in {}\n  end it with `rt down`, or there with `RT_HOME={} rt stop`",
        home.path(), home.path()));
  started_.home = home.path();
  if (!is_users_home) {
    home.create();
    replace_file(mark_file(home), "", 0600, Durable::no);
    replace_file(home.token_file(), order.token, 0600, Durable::no);
  }
  // Nobody reads it while the node runs, and the supervisor must not wait for that.
  ::fcntl(errors_.write.get(), F_SETFL, O_NONBLOCK);
  try {
    service::StartingNode node(settings, settings.is_temporary() ? lifeline_.read.get() : -1,
                               settings.is_temporary() ? errors_.write.get() : -1);
    supervisor_ = service::open_process(node.pid());
    node.wait_until_ready();
    const std::optional<service::ClusterInfo> info = service::find_cluster(home);
    if (!info) throw Failure("the node stopped as soon as it had started");
    started_.head_port = service::Endpoint::parse(info->address).port;
    started_.node_port = service::Endpoint::parse(info->raylet_address).port;
  } catch (const Failure&) {
    if (!is_users_home) remove();
    throw;
  }
}

HostedNode::~HostedNode() {
  if (!is_kept_) remove();
}

void HostedNode::remove() const {
  try {
    remove_node(service::Home(started_.home));
  } catch (const Failure& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
  }
}

std::string HostedNode::last_words() const {
  std::array<char, PIPE_BUF> words;
  ::fcntl(errors_.read.get(), F_SETFL, O_NONBLOCK);
  const ssize_t count = ::read(errors_.read.get(), words.data(), words.size());
  return {words.data(), static_cast<size_t>(std::max<ssize_t>(0, count))};
}

void remove_node(const service::Home& home) {
  service::stop_node(home);
  if (!exists(mark_file(home))) return;
  if (!exists(home.journal_folder())) return service::remove_tree(home.path());
  ::unlink(home.token_file().c_str());
  ::unlink(home.http_token_file().c_str());
}

}  // namespace rt::agent
