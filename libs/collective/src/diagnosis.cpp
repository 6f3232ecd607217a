#include "diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace rt::collective {
namespace {

/// A member that retires has finished its calls, and what it sent may still be on its way.
constexpr Duration retirement_grace = 3s;
/// Cards are out of date for a moment, so only long waits count toward a deadlock.
constexpr Duration deadlock_after = 1s;

class Examination {
 public:
  explicit Examination(const Diagnosis& of)
      : of_(of), own_(card(of.rank)), size_(std::ssize(of.lineup.members)) {}

  std::string death() const {
    for (int rank = 0; rank < size_; ++rank) {
      const Entrant& member = of_.lineup.members[rank];
      if (of_.sheet.is_alive(member)) continue;
      const ipc::Seat& seat = of_.sheet.seats[member.seat];
      const bool is_needed = own_.stall->peer < 0 || own_.stall->peer == rank;
      if (!seat.has_retired || (is_needed && own_.stall->waited >= retirement_grace))
        return describe_loss(rank, seat);
    }
    return {};
  }

  std::string failure_elsewhere() const {
    for (int rank = 0; rank < size_; ++rank) {
      const Card& other = card(rank);
      if (other.failed_round == of_.round && !other.failure.empty()) return other.failure;
    }
    if (of_.sheet.round > of_.round && !of_.sheet.lineup.is_final)
      return "the group has formed anew without it";
    for (const int rank : awaited_by(of_.rank)) {
      if (card(rank).round > of_.round && own_.stall->waited >= deadlock_after)
        return fmt::format("rank {} has left, to form the group anew", rank);
    }
    return {};
  }

  std::string disagreement() const {
    for (int rank = 0; rank < size_ && own_.stall->peer < 0; ++rank) {
      const Card& other = card(rank);
      if (other.round != of_.round || other.begun != own_.begun || !other.stall || other.stall->peer >= 0 ||
          other.stall->fingerprint == own_.stall->fingerprint) {
        continue;
      }
      const auto [low, high] = std::minmax(rank, of_.rank);
      return fmt::format(
          "the members disagree on their call number {}: rank {} makes {}, and rank {} makes {}", own_.begun,
          low, card(low).stall->call, high, card(high).stall->call);
    }
    return {};
  }

  std::string deadlock() const {
    std::vector<int> path;
    std::vector<bool> is_seen(size_);
    if (!leads_back(of_.rank, path, is_seen)) return {};
    std::vector<std::string> parts;
    parts.reserve(path.size());
    for (const int rank : path)
      parts.push_back(fmt::format("rank {} is in {}", rank, card(rank).stall->call));
    return "the members wait for each other: " + join_with_and(parts);
  }

  std::vector<int> awaited_by(int rank) const {
    const Card& waiter = card(rank);
    if (waiter.stall->peer >= 0)
      return waiter.stall->is_transferring ? std::vector<int>() : std::vector{waiter.stall->peer};
    std::vector<int> behind;
    for (int other = 0; other < size_; ++other) {
      const bool is_at_the_door = card(other).stage == Card::Stage::joining && card(other).round == of_.round;
      if (other != rank && (is_at_the_door || card(other).begun < waiter.begun)) behind.push_back(other);
    }
    return behind;
  }

 private:
  const Card& card(int rank) const { return of_.sheet.cards[of_.lineup.members[rank].seat]; }

  bool leads_back(int rank, std::vector<int>& path, std::vector<bool>& is_seen) const {
    const Card& waiter = card(rank);
    if (is_seen[rank] || waiter.round != of_.round || !waiter.stall || waiter.stall->waited < deadlock_after)
      return false;
    is_seen[rank] = true;
    path.push_back(rank);
    for (const int next : awaited_by(rank)) {
      if (next == of_.rank || leads_back(next, path, is_seen)) return true;
    }
    path.pop_back();
    return false;
  }

  const Diagnosis& of_;
  const Card& own_;
  int size_;
};

}  // namespace

std::string name_ranks(const std::vector<int>& ranks) {
  constexpr size_t most_shown = 8;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(ranks.size(), most_shown); ++i) parts.push_back(std::to_string(ranks[i]));
  if (ranks.size() > most_shown) parts.push_back(fmt::format("{} more", ranks.size() - most_shown));
  return (ranks.size() == 1 ? "rank " : "ranks ") + join_with_and(parts);
}

std::string describe_loss(int rank, const ipc::Seat& seat) {
  if (seat.has_retired) return fmt::format("rank {} has ended: {}", rank, seat.fate);
  return fmt::format("rank {} died: {}", rank, seat.fate);
}

std::string Diagnosis::cause() const {
  const Examination examination(*this);
  for (const auto look : {&Examination::death, &Examination::failure_elsewhere, &Examination::disagreement,
                          &Examination::deadlock}) {
    if (std::string found = (examination.*look)(); !found.empty()) return found;
  }
  return {};
}

std::string Diagnosis::holdup() const {
  const std::vector<int> awaited = Examination(*this).awaited_by(rank);
  if (awaited.empty())
    return "every member has made the call, so the network between their nodes may be down";
  const bool is_of_all = sheet.cards[lineup.members[rank].seat].stall->peer < 0;
  if (awaited.size() > 1) return name_ranks(awaited) + " have not made this call";
  return fmt::format("rank {} (on node {}) has not made {} call", awaited[0], lineup.members[awaited[0]].node,
                     is_of_all ? "this" : "the matching");
}

}  // namespace rt::collective
