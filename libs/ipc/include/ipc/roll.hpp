/// Where the members of an actor group meet. The node that owns the group keeps it, since that node is the
/// first to know of a death. It reads neither the cards nor the line-up.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace rt::ipc {

struct Seat {
  /// How many processes have held it and gone.
  uint32_t life = 0;
  /// Why the last of those went.
  std::string fate;
  /// Nobody will hold it again.
  bool has_ended = false;
  /// It ended because nobody wanted it any more.
  bool has_retired = false;
  /// It has its resources, so it is running or about to.
  bool has_room = false;
  /// Its present holder has begun a call.
  bool has_signed = false;
  /// What its present holder last wrote.
  std::string card;
  auto fields() { return std::tie(life, fate, has_ended, has_retired, has_room, has_signed, card); }
};

struct Roll {
  /// The number of `lineup`, which is the first that was proposed under that number.
  uint32_t round = 0;
  std::string lineup;
  std::vector<Seat> seats;
  auto fields() { return std::tie(round, lineup, seats); }
};

/// What a member writes on the roll.
struct Entry {
  /// If it is empty, the last one stays.
  std::string card;
  /// `lineup` is taken if this is the roll's next round.
  uint32_t round = 0;
  std::string lineup;
  auto fields() { return std::tie(card, round, lineup); }
};

}  // namespace rt::ipc
