#pragma once

#include <mutex>
#include <thread>

#include "launch/autoscaler_settings.hpp"
#include "launch/fleet.hpp"

namespace rt::autoscaler {

/// What every machine needs. It outlives them.
struct Setup {
  launch::AutoscalerSettings settings;
  service::Home home;
  std::vector<uint16_t> head_ports;
};

/// One machine's life, on a thread of its own: it is asked for, gets a node, and is given back when that
/// ends.
class Machine {
 public:
  struct Progress {
    control::Lease lease;
    bool is_over = false;
    /// Why it never had a node, unless it was called off.
    std::string failure;
    /// Why it cannot be given back. It counts as held until it is.
    std::string return_failure;
  };

  Machine(const Setup& setup, const std::string& name);
  /// Calls it off, and waits until it is given back.
  ~Machine();

  Progress progress() const;
  /// Its node is draining, and will end of itself.
  void mark_leaving();
  void call_off();

 private:
  void live(const std::string& name);
  void give_back(const std::string& name);
  void serve(const std::string& name);

  const Setup& setup_;
  Pipe abandon_;
  Pipe destruction_;
  mutable std::mutex mutex_;
  Progress progress_;
  bool is_called_off_ = false;
  std::thread thread_;
};

}  // namespace rt::autoscaler
