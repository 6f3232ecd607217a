/// Who is to be in a group's next round. Every member that waits works this out from the roll, and the roll
/// takes the first answer. It has no clock and no I/O.
#pragma once

#include "cards.hpp"

namespace rt::collective {

struct Forming {
  const Sheet& sheet;
  /// This member's seat. Its card asks for the round after the sheet's.
  uint32_t seat;
  /// 0 unless the group is elastic.
  uint32_t least;
  /// By seat, the lives that had ended before this member could have counted on them.
  const std::vector<uint32_t>& known_lives;
  Duration waited;
  Duration timeout;

  /// Nothing while it must wait. It may be a failure.
  std::optional<Lineup> proposal() const;
  /// What it waits for, or nothing if that is only the others' next commit.
  std::string holdup() const;

 private:
  bool has_joined(uint32_t other) const;
  Lineup joiners() const;
  std::optional<Lineup> fixed_proposal() const;
  std::optional<Lineup> elastic_proposal() const;
  bool is_newcomer() const;
};

/// Whether an elastic group has a member that waits for its next round.
bool has_newcomers(const Sheet& sheet);

}  // namespace rt::collective
