#include "staffing.hpp"

#include <algorithm>
#include <cmath>

namespace rt::boosting {
namespace {

/// Beyond this, threads of one worker are taken to do better than more workers, which exchange every
/// histogram.
constexpr int usual_workers_a_node = 4;
/// The scheduler's unit.
constexpr double least_cpus = 0.0001;
/// The most that another training's even shares leave over.
constexpr double crumbs = max_workers * least_cpus;

/// How many workers of `cpus` each the room takes.
int seats(const Room& room, double cpus, double gpus) {
  constexpr double rounding = 1e-9;
  double count = room.cpus / cpus;
  // A fraction comes out of one device.
  if (gpus > 0)
    count = std::min(count,
                     gpus < 1 ? std::floor(room.gpus) * std::floor(1 / gpus + rounding) : room.gpus / gpus);
  return static_cast<int>(std::min<double>(count + rounding, max_workers));
}

int usual_workers(std::span<const Pile> piles, std::span<const Room> rooms, const TrainOptions& options) {
  std::map<std::string, int> parts;
  for (const Pile& pile : piles) ++parts[pile.node];
  int beside_rows = 0;
  int anywhere = 0;
  for (const Room& room : rooms) {
    const int fitting =
        seats(room, options.cpus_per_worker.value_or(std::min(room.cpus, 1.0)), options.gpus_per_worker);
    const bool is_sized = options.cpus_per_worker || options.gpus_per_worker > 0;
    const int most = is_sized ? fitting : std::min(fitting, usual_workers_a_node);
    beside_rows += std::min(most, parts[room.node]);
    anywhere += most;
  }
  return std::min(beside_rows > 0 ? beside_rows : std::min<int>(anywhere, piles.size()), max_workers);
}

/// The most CPUs that each of so many workers can have, or 0.
double even_share(std::span<const Room> rooms, int workers, double gpus) {
  std::vector<double> shares;
  for (const Room& room : rooms) {
    for (int among = 1; among <= std::min(workers, seats(room, least_cpus, gpus)); ++among)
      shares.push_back(room.cpus / among);
  }
  if (std::ssize(shares) < workers) return 0;
  std::ranges::nth_element(shares, shares.begin() + workers - 1, std::greater());
  return std::floor(shares[workers - 1] / least_cpus + 1e-6) * least_cpus;
}

}  // namespace

std::optional<Staffing> staff(std::span<const Pile> piles, std::vector<Room> rooms,
                              const TrainOptions& options) {
  const double gpus = options.gpus_per_worker;
  std::erase_if(rooms, [&](const Room& room) {
    return seats(room, options.cpus_per_worker.value_or(crumbs), gpus) == 0;
  });
  if (rooms.empty()) return {};
  size_t rows = 0;
  for (const Pile& pile : piles) rows += pile.rows;
  Staffing staffing{static_cast<int>(
      std::min<size_t>(options.workers.value_or(usual_workers(piles, rooms, options)), rows))};

  const auto home = std::ranges::find(rooms, piles[0].node, &Room::node);
  const bool is_one_node = std::ranges::count(piles, piles[0].node, &Pile::node) == std::ssize(piles);
  if (is_one_node && home != rooms.end() &&
      seats(*home, options.cpus_per_worker.value_or(std::min(home->cpus, 1.0)), gpus) >= staffing.workers) {
    staffing.node = home->node;
    rooms = {Room(*home)};
  }
  const double share = even_share(rooms, staffing.workers, gpus);
  staffing.cpus = options.cpus_per_worker.value_or(share);
  if (share == 0 || staffing.cpus > share + least_cpus / 2) return {};
  return staffing;
}

}  // namespace rt::boosting
