#include "importance.hpp"

#include <algorithm>
#include <numeric>

#include "common/words.hpp"

namespace rt::bagging {
namespace {

constexpr int shuffles = 5;
constexpr size_t enough_rows = 2000;
constexpr size_t columns_a_task = 8;

/// Bags, and rows that they did not train on.
struct Exam {
  std::vector<learn::Bag> bags;
  std::vector<uint32_t> rows;
};

std::vector<double> shuffle_columns(const std::vector<learn::Bag>& bags, double threshold,
                                    std::span<const std::byte> data, const learn::Shuffle& shuffle) {
  return learn::score_losses(bags, threshold, learn::DatasetView(data), shuffle, rt::context().threads);
}

/// A model that was validated out of bag has seen every row, so here it is trained by folds after all.
void train_by_folds(Verdict& verdict, const Lineup& tier, const std::vector<learn::Fold>& folds,
                    const Resources& bundle, Deadline deadline) {
  std::vector<Candidate> candidates;
  std::vector<learn::Bag*> bags;
  for (auto& [its_tier, entrant, bag] : verdict.finalists) {
    if (its_tier != &tier || !is_whole(*entrant)) continue;
    candidates.push_back({tier.model_of(*entrant), entrant->name + " (importance)", folds});
    bags.push_back(&bag);
  }
  Lineup extra(tier.session(), tier.data(), Rows(), candidates, bundle);
  extra.train(deadline);
  for (const Entrant& entrant : extra.entrants()) bags[entrant.learner]->folds = extra.models_of(entrant);
}

learn::Bag without_folds(const learn::Bag& bag) {
  return {bag.name, bag.learner, bag.weight, bag.is_stacked, bag.feeds_stack};
}

std::vector<Exam> exams_by_fold(Verdict used, const Levels& levels, const TrainOptions& options,
                                Deadline deadline) {
  std::vector<learn::Fold> folds =
      learn::make_folds(levels.base->data().view(), {options.folds, 1, options.seed});
  folds.resize(std::min(folds.size(), 1 + (enough_rows - 1) / folds[0].held_out.size()));
  train_by_folds(used, *levels.base, folds, options.bundle, deadline.after(0.5));
  if (levels.top) train_by_folds(used, *levels.top, folds, options.bundle, deadline.after(0.5));
  std::vector<Exam> exams;
  for (learn::Fold& fold : folds) {
    Exam exam{{}, std::move(fold.held_out)};
    for (const Finalist& finalist : used.finalists) {
      std::ranges::copy_if(finalist.bag.folds,
                           std::back_inserter(exam.bags.emplace_back(without_folds(finalist.bag)).folds),
                           [&](const learn::FoldModel& model) { return model.name == fold.name; });
    }
    if (std::ranges::none_of(exam.bags, [](const learn::Bag& bag) { return bag.folds.empty(); }))
      exams.push_back(std::move(exam));
  }
  return exams;
}

/// For each column, its losses in all the shuffles that finish in time.
std::vector<std::vector<double>> run_exams(const std::vector<Exam>& exams, const Rows& data,
                                           const learn::Ensemble& model, learn::Shuffle shuffle,
                                           const Session& session, Deadline deadline) {
  const std::vector<learn::ColumnSpan> columns = learn::columns_of(model.schema);
  std::vector<Ref<std::vector<learn::Bag>>> stored;
  stored.reserve(exams.size());
  for (const Exam& exam : exams) stored.push_back(rt::put(exam.bags));
  std::vector<Ref<std::vector<double>>> tasks;
  std::vector<size_t> firsts;
  for (size_t round = 0; round < shuffles * exams.size(); ++round, ++shuffle.seed) {
    shuffle.rows = exams[round % exams.size()].rows;
    for (size_t first = 0; first < columns.size(); first += columns_a_task) {
      const auto some = std::span(columns).subspan(first, std::min(columns_a_task, columns.size() - first));
      shuffle.columns.assign(some.begin(), some.end());
      tasks.push_back(
          rt::remote<shuffle_columns>(stored[round % exams.size()], model.threshold, data.ref(), shuffle));
      firsts.push_back(first);
    }
  }
  const auto done = rt::wait(tasks, tasks.size(), session.seconds_until(deadline));
  for (const auto& task : done.pending) rt::cancel(task);
  std::vector<std::vector<double>> losses(columns.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (std::ranges::count(done.pending, tasks[i]) > 0) continue;
    for (size_t column = firsts[i]; const double loss : rt::get(tasks[i])) losses[column++].push_back(loss);
  }
  return losses;
}

Importance summary_of(const std::string& column, const std::vector<double>& losses) {
  const auto count = static_cast<double>(losses.size());
  const double mean = std::accumulate(losses.begin(), losses.end(), 0.0) / count;
  double squares = 0;
  for (const double loss : losses) squares += (loss - mean) * (loss - mean);
  return {column, mean, std::sqrt(squares / std::max(count - 1, 1.0))};
}

}  // namespace

std::vector<Importance> measure_importance(const Verdict& verdict, const learn::Ensemble& model,
                                           const Levels& levels, const TrainOptions& options,
                                           Deadline deadline) try {
  Session& session = levels.base->session();
  std::vector<learn::Bag> bags;
  bags.reserve(verdict.finalists.size());
  for (const Finalist& finalist : verdict.finalists) bags.push_back(without_folds(finalist.bag));
  Verdict used;
  std::ranges::copy_if(verdict.finalists, std::back_inserter(used.finalists),
                       [&](const Finalist& finalist) { return learn::is_used(bags, finalist.bag); });
  const Rows& test = levels.base->test();
  const bool has_test = test && !test.view().labels().empty();
  std::vector<Exam> exams;
  if (has_test) {
    exams.push_back({{}, std::vector<uint32_t>(test.view().rows())});
    for (Finalist& finalist : used.finalists) exams[0].bags.push_back(std::move(finalist.bag));
    std::iota(exams[0].rows.begin(), exams[0].rows.end(), 0);
  } else {
    exams = exams_by_fold(std::move(used), levels, options, deadline);
  }
  std::vector<std::vector<double>> losses =
      run_exams(exams, has_test ? test : levels.base->data(), model,
                {.metric = session.metric, .max_rows = enough_rows, .seed = options.seed}, session, deadline);

  std::vector<Importance> importances;
  const std::vector<learn::ColumnSpan> columns = learn::columns_of(model.schema);
  for (size_t i = 0; i < columns.size(); ++i) {
    std::erase_if(losses[i], [](double loss) { return std::isnan(loss); });
    if (!losses[i].empty())
      importances.push_back(summary_of(model.schema.features[columns[i].first].name, losses[i]));
  }
  if (importances.size() < columns.size())
    session.board.note(
        "some columns have no importance: time ran out, or too few rows were held out to score");
  std::ranges::stable_sort(importances, std::greater(), &Importance::mean);
  return importances;
} catch (const Error& error) {
  // The model is worth more than its importances.
  levels.base->session().board.note("importances could not be measured: " + common::first_line(error.what()));
  return {};
}

}  // namespace rt::bagging
