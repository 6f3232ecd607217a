/// The links between raylets, which behave as TCP connections do.
#pragma once

#include <map>

#include "node/outbox.hpp"
#include "timeline.hpp"

namespace rt::sim {

class Host;
struct World;

class Network {
 public:
  /// Frames from one machine to another do not arrive. `everyone` may stand for either.
  struct Partition {
    size_t from = 0;
    size_t to = 0;
    Instant until;
    /// A link that meets it drops everything from then on. Otherwise its frames come late.
    bool swallows = false;
  };
  static constexpr size_t everyone = SIZE_MAX;

  explicit Network(World& world) : world_(world) {}

  void send(Host& from, node::SendFrame frame);
  void drop(const Host& from, Owner peer);
  void break_random_link();
  void add(Partition partition) { partitions_.push_back(partition); }

  uint64_t frames = 0;
  uint64_t frame_bytes = 0;

 private:
  struct Link {
    /// Frames that are on their way arrive only if they were sent before this.
    Instant cut_at = never;
    Instant last_arrival;
    bool is_silent = false;
  };
  using Ends = std::pair<Owner, Owner>;

  void arrive(const Ends& ends, const std::shared_ptr<Link>& link, size_t machine, std::string bytes);
  /// Tells the sender after `delay`, unless it has closed the link by then.
  void report_loss(const Ends& ends, const std::shared_ptr<Link>& link, Duration delay);

  World& world_;
  std::map<Ends, std::shared_ptr<Link>> links_;
  std::vector<Partition> partitions_;
};

}  // namespace rt::sim
