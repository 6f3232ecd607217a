#pragma once

#include "service/lifecycle.hpp"
#include "service/scratch.hpp"
#include "support/head.hpp"
#include "wire/token.hpp"

namespace rt::cli {

/// A cluster for one command, in a temporary home. It also ends, and cleans up, if the command is killed.
class PrivateCluster {
 public:
  /// Returns while the cluster is still starting.
  explicit PrivateCluster(const service::NodeSettings& node);
  ~PrivateCluster() { stop(); }

  const wire::Token& token() const { return token_; }
  /// Gives where it listens, or throws the Failure that kept it from starting.
  service::ClusterInfo wait_until_ready();
  /// Returns when nothing of the cluster is left. If it had ended of itself, this says why.
  std::string stop() noexcept;
  /// As `stop`, once a link has broken. The supervisor, which may hear of that later, gets a moment to say
  /// why.
  std::string stop_after_loss();

 private:
  service::ScratchFolder folder_;
  service::Home home_;
  wire::Token token_;
  /// The supervisor ends when the writing end closes, which the kernel sees to however this process dies.
  Pipe lifeline_;
  Pipe last_words_;
  service::StartingNode head_;
  bool stopped_ = false;
};

}  // namespace rt::cli
