/// Works out from the roll why a call does not finish. It has no clock and no I/O.
#pragma once

#include "cards.hpp"

namespace rt::collective {

/// "rank 2", "ranks 1 and 3", or the first few of many.
std::string name_ranks(const std::vector<int>& ranks);
/// "rank 2 died: ...", of a seat that was vacated.
std::string describe_loss(int rank, const ipc::Seat& seat);

/// As seen by the member of that rank, whose own card has a stall.
struct Diagnosis {
  const Sheet& sheet;
  const Lineup& lineup;
  int rank;
  /// The round of `lineup`.
  uint32_t round;

  /// Why the call can never finish, or nothing.
  std::string cause() const;
  /// Whom it waits for, as in "rank 2 (on node b) has not made this call".
  std::string holdup() const;
};

}  // namespace rt::collective
