/// What the courier puts on a link.
#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/ids.hpp"

namespace rt::node {

/// A letter, and the objects that it mentions.
struct Envelope {
  std::span<const ObjectId> ids;
  std::string_view body;
  auto fields() { return std::tie(ids, body); }
};

struct Frame {
  std::string_view cluster_id;
  Owner from;
  Owner to;
  std::string_view name;
  std::string_view address;
  /// The number of the first letter here, and how many of the receiver's the sender has acted on.
  uint64_t first = 0;
  uint64_t processed = 0;
  /// The sender has heard nothing for long, so the link back to it may be the broken one.
  bool asks_for_new_link = false;
  std::vector<Envelope> letters;
  auto fields() {
    return std::tie(cluster_id, from, to, name, address, first, processed, asks_for_new_link, letters);
  }
};

}  // namespace rt::node
