/// The control core in one CAF actor and the journal in another, behind a header that has none of CAF.
#pragma once

#include <functional>
#include <memory>

#include "control/core.hpp"
#include "journal/journal.hpp"
#include "service/home.hpp"

namespace rt::control {

/// The actors call these on their own threads.
struct StoreCallbacks {
  /// Its commit has been taken out.
  std::function<void(Outbox)> on_outbox;
  std::function<void(Ticket, std::optional<std::string>)> on_library;
  /// The store has stopped for good, as when the disk is full.
  std::function<void(std::string)> on_failure;
};

/// No call blocks. Events are handled in the order in which they were sent.
class StoreActors {
 public:
  /// Starts the core from what the journal holds.
  StoreActors(journal::Journal journal, const service::Home& home, Bounds bounds,
              const StoreCallbacks& callbacks);
  ~StoreActors();

  void send(Event event);
  void read_library(Ticket ticket, std::string hash);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rt::control
