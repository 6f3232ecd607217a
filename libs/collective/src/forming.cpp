#include "forming.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "diagnosis.hpp"

namespace rt::collective {
namespace {

/// A member that died may restart and make its call again.
constexpr Duration restart_grace = 2s;
/// An elastic group goes on without a member that is slower than this. That one joins at a later commit.
constexpr Duration straggler_grace = 10s;

}  // namespace

bool Forming::has_joined(uint32_t other) const {
  return sheet.cards[other].stage == Card::Stage::joining && sheet.cards[other].round == sheet.round + 1;
}

Lineup Forming::joiners() const {
  Lineup lineup;
  for (uint32_t other = 0; other < sheet.seats.size(); ++other) {
    if (!has_joined(other)) continue;
    Entrant& entrant = lineup.members.emplace_back(sheet.cards[other].self);
    entrant.life = sheet.seats[other].life;
  }
  return lineup;
}

/// Only those who have the state may start a round, while any of them lives.
bool Forming::is_newcomer() const {
  return !sheet.lineup.rank_of(seat, sheet.seats[seat].life) &&
         std::ranges::any_of(sheet.lineup.members,
                             [&](const Entrant& member) { return sheet.is_alive(member); });
}

std::optional<Lineup> Forming::fixed_proposal() const {
  Lineup lineup = joiners();
  if (lineup.members.size() == sheet.seats.size()) return lineup;
  for (uint32_t other = 0; other < sheet.seats.size(); ++other) {
    const ipc::Seat& place = sheet.seats[other];
    const bool has_lost_its_call = place.life > known_lives[other] && !place.has_signed;
    if (place.has_ended || (has_lost_its_call && waited >= restart_grace))
      return Lineup{.failure = describe_loss(static_cast<int>(other), place)};
  }
  return std::nullopt;
}

std::optional<Lineup> Forming::elastic_proposal() const {
  const auto left = std::ranges::count(sheet.seats, false, &ipc::Seat::has_ended);
  if (left < least) {
    return Lineup{.failure =
                      fmt::format("it needs {}, and only {} can still run: {}", counted(least, "member"),
                                  left, std::ranges::find(sheet.seats, true, &ipc::Seat::has_ended)->fate)};
  }
  Lineup lineup = joiners();
  if (lineup.members.size() < least) return std::nullopt;
  for (uint32_t other = 0; other < sheet.seats.size() && waited < std::min(straggler_grace, timeout);
       ++other) {
    const bool is_expected = sheet.round == 0
                                 ? sheet.seats[other].has_room
                                 : sheet.lineup.rank_of(other, sheet.seats[other].life).has_value();
    if (is_expected && !has_joined(other)) return std::nullopt;
  }
  return lineup;
}

std::optional<Lineup> Forming::proposal() const {
  if (least != 0 && is_newcomer()) return std::nullopt;
  if (std::optional<Lineup> lineup = least == 0 ? fixed_proposal() : elastic_proposal()) return lineup;
  if (waited < timeout) return std::nullopt;
  return Lineup{.failure = fmt::format("after {}, {}", format_duration(timeout), holdup())};
}

std::string Forming::holdup() const {
  if (least != 0) {
    return is_newcomer() ? ""
                         : fmt::format("it has {} of the {} that it needs", joiners().members.size(),
                                       counted(least, "member"));
  }
  std::vector<int> absent;
  for (uint32_t other = 0; other < sheet.seats.size(); ++other) {
    if (!has_joined(other)) absent.push_back(static_cast<int>(other));
  }
  return fmt::format("{} {} not {}", name_ranks(absent), absent.size() == 1 ? "has" : "have",
                     sheet.round == 0 ? "made any collective call" : "called rt::collective::reset");
}

bool has_newcomers(const Sheet& sheet) {
  for (uint32_t seat = 0; seat < sheet.seats.size(); ++seat) {
    const Card& card = sheet.cards[seat];
    if (card.stage == Card::Stage::joining && !sheet.lineup.rank_of(seat, sheet.seats[seat].life))
      return true;
  }
  return false;
}

}  // namespace rt::collective
