#include "crew.hpp"

#include <algorithm>

#include "bundles.hpp"

namespace rt::bagging {
namespace {

/// While folds are queued, this is how soon resources that came free are put to use.
constexpr double look_for_room_seconds = 0.05;

}  // namespace

Crew::Crew(const learn::Dataset& data, const Options& options, learn::Metric metric, const detail::Hire& hire)
    : data_(data), options_(options), metric_(metric), hire_(hire) {
  std::vector<learn::Fold> folds =
      learn::make_folds(data.view(), {options.folds, options.repeats, options.seed});
  total_ = static_cast<int>(folds.size());
  const std::vector<Node> nodes = rt::nodes();
  for (learn::Fold& fold : folds) {
    Resources bundle =
        default_bundle(options.bundle_of ? options.bundle_of(fold) : options.bundle, total_, nodes);
    queue_.push_back({std::move(fold), std::move(bundle)});
  }
  stored_data_ = rt::put(data.blob);
  stored_test_ = options.test != nullptr ? rt::put(options.test->blob) : rt::put(detail::Blob());
}

std::vector<learn::FoldResult> Crew::run() {
  try {
    while (!queue_.empty() || !seats_.empty()) {
      grow();
      std::vector<Ref<learn::FoldResult>> running;
      running.reserve(seats_.size());
      for (const Seat& seat : seats_) running.push_back(seat.result);
      const auto done =
          rt::wait(running, 1, queue_.empty() ? std::nullopt : std::optional<Seconds>(look_for_room_seconds));
      if (done.ready.empty()) continue;

      const auto seat = std::ranges::find(seats_, done.ready.front(), &Seat::result);
      const bool stays = collect(*seat) && !queue_.empty() && queue_.front().bundle == seat->work.bundle;
      stays ? take_next(*seat) : static_cast<void>(seats_.erase(seat));
    }
  } catch (...) {
    // A call holds its actor, so folds that are still training would outlive the handles.
    for (const Seat& seat : seats_) seat.member.kill();
    throw;
  }
  return std::move(results_);
}

void Crew::grow() {
  if (queue_.empty()) return;
  // What a member has yet to be granted still shows as free.
  if (!seats_.empty() && rt::wait(std::vector{seats_.back().member.ready}, 1, 0).ready.empty()) return;

  const Resources bundle = queue_.front().bundle;
  const auto alike =
      std::ranges::find_if(queue_, [&](const Work& work) { return work.bundle != bundle; }) - queue_.begin();
  int size = 0;
  double unheld_cpus = 0;
  for (const Node& node : rt::nodes()) {
    size += copies_that_fit(bundle, node.free, static_cast<int>(alike) - size);
    unheld_cpus += node.total.cpus.value_or(0);
  }
  // A member that waits in `get` lends its CPUs, but will want them back.
  for (const Seat& seat : seats_) unheld_cpus -= seat.work.bundle.cpus.value_or(0);
  size = copies_that_fit({.cpus = bundle.cpus}, {.cpus = std::max(0.0, unheld_cpus)}, size);
  // With nothing running, one member waits its turn, or fails with the reason why it never can.
  if (size == 0 && !seats_.empty()) return;
  for (detail::Member& member : hire_(options_for(bundle), std::max(size, 1), stored_data_, stored_test_)) {
    take_next(seats_.emplace_back(Seat{std::move(member), size}));
  }
}

void Crew::take_next(Seat& seat) {
  seat.work = std::move(queue_.front());
  queue_.pop_front();
  seat.result =
      seat.member.train(seat.work.fold, {.gpus = seat.work.bundle.gpus.value_or(0), .metric = metric_});
  report({Progress::Event::started, seat.work.fold.name});
}

bool Crew::collect(Seat& seat) {
  try {
    results_.push_back(rt::get(seat.result));
  } catch (const Error& error) {
    // A group can become too wide for the cluster between looking and asking, when a node dies.
    const bool was_too_wide = seat.group_size > 1 && dynamic_cast<const Unschedulable*>(&error) != nullptr;
    if (!was_too_wide && dynamic_cast<const ActorDied*>(&error) == nullptr) throw;
    if (options_.retries != rt::unlimited && seat.work.losses++ >= options_.retries) throw;
    report({.event = Progress::Event::lost, .fold = seat.work.fold.name, .cause = error.what()});
    queue_.push_front(std::move(seat.work));
    return false;
  }
  if (!options_.on_progress) return true;
  const learn::FoldResult& result = results_.back();
  const std::span<const double> all_labels = data_.view().labels();
  std::vector<double> labels;
  labels.reserve(result.fold.held_out.size());
  for (const uint32_t row : result.fold.held_out) labels.push_back(all_labels[row]);
  report({.event = Progress::Event::finished,
          .fold = result.fold.name,
          .score = learn::score(metric_, labels, result.predictions),
          .seconds = result.seconds});
  return true;
}

void Crew::report(Progress progress) const {
  progress.finished = static_cast<int>(results_.size());
  progress.total = total_;
  if (options_.on_progress) options_.on_progress(progress);
}

}  // namespace rt::bagging
