#pragma once

#include "process.hpp"

namespace rt::node {

/// Another node in one incarnation, or this one: letters to itself take the same path as any.
struct Peer {
  /// It holds the objects that it mentions, until the receiver has acted on it.
  struct Mail {
    std::string body;
    std::vector<ObjectId> ids;
    std::vector<Object*> held;
  };

  Owner owner;
  /// Empty until they are known.
  std::string name;
  std::string address;

  /// Unacknowledged, from the number `acknowledged` on. The first `in_transit` are on the present link.
  std::deque<Mail> outbox;
  uint64_t acknowledged = 0;
  size_t in_transit = 0;
  uint64_t outbox_bytes = 0;
  /// Nothing is sent before this; and with no acknowledgement by that, the link counts as lost.
  Instant quiet_until;
  Instant acknowledge_by = never;
  bool asks_for_new_link = false;
  Instant out_of_reach_since = never;
  std::string link_trouble;
  bool is_reported = false;

  /// Received, from the number `processed` on. One that was acted on out of turn has an empty body.
  std::deque<Mail> inbox;
  uint64_t processed = 0;
  bool owes_acknowledgement = false;

  HashSet<uint64_t> known_functions;
  /// This node's objects that it holds.
  HashMap<ObjectId, Object*> borrowed;
  /// By errand: this node's tasks there, and its tasks here.
  std::map<uint64_t, Task*> forwarded;
  std::map<uint64_t, Task*> guests;
  /// By hosting: this node's actors there, and its actors here.
  std::map<uint64_t, Actor*> placed_actors;
  std::map<uint64_t, Actor*> hosted_actors;
  /// Objects that this node is still copying off it, since it drains.
  size_t evacuations = 0;

  std::string title() const { return name.empty() ? std::to_string(number(owner.node)) : name; }
};

}  // namespace rt::node
