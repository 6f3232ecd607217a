/// How many ranks go where, and what they hold there.
#pragma once

#include <rt/api/context.hpp>

#include "request.hpp"

namespace rt::gang {

/// Ranks that one actor keeps, and its bundle.
struct Share {
  /// Empty for any.
  std::string node;
  int ranks = 0;
  double cpus = 0;
  double gpus = 0;
  int threads = 1;
};

/// In the order of their ranks. An elastic gang that the nodes are too few for gets none, and any other
/// throws. The nodes of `earlier` come first, and what it holds counts as free.
std::vector<Share> lay_out(const Request& request, std::vector<Node> nodes,
                           const std::vector<Share>& earlier = {},
                           const std::vector<Node>& future_nodes = {});

int ranks_in(const std::vector<Share>& shares);

/// The devices of each of a share's ranks, out of those that it was granted. Its first rank is `first_rank`.
std::vector<std::vector<std::string>> deal_gpus(const Request& request, const Share& share, int first_rank,
                                                const std::vector<std::string>& granted);

}  // namespace rt::gang
