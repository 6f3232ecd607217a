/// An autoscaler's decisions: how many machines to ask for, and which to give back. It has no clock or
/// socket.
#pragma once

#include <map>

#include "control/talk.hpp"

namespace rt::control {

struct ScalingPolicy {
  uint32_t min_nodes = 0;
  /// Those that are asked for, and those that drain, count too.
  uint32_t max_nodes = 0;
  Duration idle_timeout = 60s;
  /// A node starts to drain this long before its time limit, or after four fifths of its life if that is
  /// later.
  Duration drain_before = 5min;
};

/// A machine that the autoscaler has asked for.
struct Lease {
  enum class State : uint8_t { asked, joined, leaving };
  /// Also its node's.
  std::string name;
  State state = State::asked;
  Instant granted_at;
  Instant ends_at = never;
};

/// A node that takes work, whoever started it.
struct Observed {
  talk::Candidate node;
  talk::Usage usage;
};

struct Scaling {
  uint32_t more = 0;
  /// To cancel if they are only asked for, and else to drain.
  std::vector<std::string> idle;
  std::vector<std::string> expiring;
};

class Scaler {
 public:
  explicit Scaler(ScalingPolicy policy) : policy_(policy) {}

  /// `kind` describes a new node; its count does not matter.
  Scaling decide(Instant now, const talk::Outlook& kind, const std::vector<Lease>& leases,
                 const std::vector<Observed>& nodes);

 private:
  struct LastUse {
    Instant at;
    uint64_t tasks = 0;
  };

  bool is_expiring(Instant now, const Lease& lease) const;

  ScalingPolicy policy_;
  std::map<std::string, LastUse> last_use_;
};

}  // namespace rt::control
