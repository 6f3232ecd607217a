/// What members write on their group's roll.
#pragma once

#include <optional>

#include "base/time.hpp"
#include "ipc/codec.hpp"
#include "ipc/roll.hpp"

namespace rt::collective {

/// One process, and where it runs.
struct Entrant {
  uint32_t seat = 0;
  uint32_t life = 0;
  std::string node;
  std::string address;
  bool has_gpu = false;
  uint64_t commits = 0;
  auto fields() { return std::tie(seat, life, node, address, has_gpu, commits); }
};

/// Who is in a round, by rank.
struct Lineup {
  std::vector<Entrant> members;
  /// Why the round has no members.
  std::string failure;
  /// It only repeats the round before, to say that none will follow.
  bool is_final = false;
  auto fields() { return std::tie(members, failure, is_final); }

  std::optional<int> rank_of(uint32_t seat, uint32_t life) const {
    for (size_t rank = 0; rank < members.size(); ++rank) {
      if (members[rank].seat == seat && members[rank].life == life) return static_cast<int>(rank);
    }
    return std::nullopt;
  }
};

/// Where the others connect. It is on the card only until they have.
struct Doors {
  std::string address;
  std::vector<uint16_t> ports;
  std::string memory_path;
  auto fields() { return std::tie(address, ports, memory_path); }
};

/// A call that has not finished at once.
struct Stall {
  std::string call;
  uint64_t fingerprint = 0;
  /// The other end of a send or a receive, and -1 for a call of the whole group.
  int32_t peer = -1;
  /// It has met that other end.
  bool is_transferring = false;
  Duration waited{};
  auto fields() { return std::tie(call, fingerprint, peer, is_transferring, waited); }
};

struct Card {
  enum class Stage : uint8_t { absent, joining, connected, returned };
  Stage stage = Stage::absent;
  /// The round that it asks for, or is in.
  uint32_t round = 0;
  Entrant self;
  Doors doors;
  /// How many of the round's calls of the whole group it has begun.
  uint64_t begun = 0;
  std::optional<Stall> stall;
  /// Why the last round that it was in has failed.
  std::string failure;
  uint32_t failed_round = 0;
  auto fields() { return std::tie(stage, round, self, doors, begun, stall, failure, failed_round); }
};

/// A roll, read.
struct Sheet {
  explicit Sheet(const ipc::Roll& roll) : round(roll.round), seats(roll.seats) {
    if (!roll.lineup.empty()) lineup = ipc::from_bytes<Lineup>(roll.lineup);
    for (const ipc::Seat& seat : seats)
      cards.push_back(seat.card.empty() ? Card{} : ipc::from_bytes<Card>(seat.card));
  }
  Sheet() = default;

  bool is_alive(const Entrant& member) const { return seats[member.seat].life == member.life; }

  uint32_t round = 0;
  Lineup lineup;
  /// Both by seat.
  std::vector<ipc::Seat> seats;
  std::vector<Card> cards;
};

}  // namespace rt::collective
