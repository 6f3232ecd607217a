#include <algorithm>
#include <atomic>
#include <cmath>

#include "keepers.hpp"
#include "parts.hpp"
#include "team.hpp"

namespace rt::boosting {
namespace {

constexpr const char* training_set = "train";

class Training {
 public:
  Training(const Matrix& matrix, const TrainOptions& options, Actor<Vault> vault)
      : options_(options), vault_(std::move(vault)), run_(options.name), sets_{matrix}, names_{training_set} {
    const learn::Problem problem = matrix.schema.problem;
    orders_ = {options.booster,
               check_parameters(options.booster, options.parameters, problem),
               options.metric.value_or(default_metric(problem)),
               options.seed,
               options.rounds,
               options.early_stopping,
               options.checkpoint_rounds};
    check_metric(orders_.metric, problem);
    for (const Evaluation& evaluation : options.evaluations) {
      names_.push_back(evaluation.name);
      if (sets_.emplace_back(rt::get(evaluation.matrix.ref)).schema != matrix.schema)
        throw InvalidArgument("the evaluation set `" + evaluation.name +
                              "` is not encoded as the training rows; load it with load_like");
    }
    for (const Matrix& set : sets_) check_labelled(set);
  }

  Model run() {
    if (context().attempt > 0) {
      orders_.start = rt::get(vault_.call<&Vault::recall>());
      on_loss("the task that led the training was lost");
    }
    for (;;) {
      try {
        return try_once();
      } catch (const Loss& loss) {
        on_loss(loss.what());
      } catch (const ActorDied& death) {
        on_loss(first_line(death.what()));
      } catch (const Unschedulable& refusal) {
        on_loss(first_line(refusal.what()));
      }
    }
  }

 private:
  Model try_once() {
    for (Matrix& set : sets_) restore(set, losses_ > 0);
    scores_ = orders_.start.scores;
    Team team;
    team.start(sets_, options_, orders_);
    if (team.size() < options_.workers.value_or(0))
      notify("there are only " + counted(sets_[0].rows, "row") + ", and so as many workers");
    for (;;) {
      News news = team.next();
      for (const std::string& notice : news.notices) notify(notice);
      if (news.checkpoint) keep(*news.checkpoint, news.scores);
      record(news.scores);
      if (news.finished) return finish(std::move(*news.finished), team.size());
    }
  }

  void on_loss(const std::string& cause) {
    if (options_.retries != unlimited && losses_ >= options_.retries)
      throw std::runtime_error("training was cut short " + counted(losses_ + 1, "time") +
                               " with no progress between; the last time, " + cause);
    ++losses_;
    const size_t kept = orders_.start.scores.size();
    notify(cause + "; " + (kept == 0 ? "starting again" : "carrying on from round " + std::to_string(kept)));
  }

  void post(const std::vector<Report>& reports) {
    if (options_.monitor.mailbox && !reports.empty())
      posted_ = options_.monitor.mailbox.call<&detail::Mailbox::post>(reports);
  }

  void notify(const std::string& notice) {
    if (std::ranges::count(notices_, notice) > 0) return;
    notices_.push_back(notice);
    post({{.notice = notice}});
  }

  void record(const Scores& rounds) {
    std::vector<Report> reports;
    for (const std::vector<double>& scores : rounds) {
      scores_.push_back(scores);
      const int round = static_cast<int>(scores_.size());
      for (size_t set = 0; set < scores.size(); ++set)
        run_.log(to_string(orders_.metric), round, scores[set], names_[set]);
      reports.push_back({round, scores});
    }
    post(reports);
  }

  /// `unrecorded` are the scores that came with it.
  void keep(std::pair<int, std::string>& checkpoint, const Scores& unrecorded) {
    orders_.start = {std::move(checkpoint.second), scores_};
    orders_.start.scores.insert(orders_.start.scores.end(), unrecorded.begin(), unrecorded.end());
    orders_.start.scores.resize(checkpoint.first);
    losses_ = 0;
    rt::get(vault_.call<&Vault::keep>(orders_.start));
  }

  Model finish(Finished finished, int workers) {
    const std::string booster(to_string(options_.booster));
    Model model{
        .trees = {sets_[0].schema,
                  {{.name = booster, .learner = booster, .folds = {std::move(finished.model.trees)}}}},
        .native = std::move(finished.model.native),
        .metric = orders_.metric,
        .rounds = finished.rounds,
        .workers = workers,
        .notices = notices_};
    std::vector<Run::Row> table;
    for (size_t set = 0; set < names_.size(); ++set) {
      Curve& curve = model.history.emplace_back(Curve{names_[set]});
      for (const std::vector<double>& scores : scores_) curve.scores.push_back(scores[set]);
      table.push_back({curve.name, sets_[set].rows, model.rounds, curve.scores.at(model.rounds - 1)});
    }
    run_.table("scores", {"set", "rows", "round", std::string(to_string(model.metric))}, table);
    if (posted_) rt::wait({posted_});
    return model;
  }

  const TrainOptions& options_;
  Actor<Vault> vault_;
  Run run_;
  std::vector<Matrix> sets_;
  std::vector<std::string> names_;
  Orders orders_;
  Scores scores_;
  /// Since the last checkpoint.
  int losses_ = 0;
  std::vector<std::string> notices_;
  Ref<void> posted_;
};

Model lead_training(const Matrix& matrix, const TrainOptions& options, const Actor<Vault>& vault) {
  return Training(matrix, options, vault).run();
}

void check_options(const TrainOptions& options) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw InvalidArgument("cannot train: " + rule);
  };
  const auto within = [&](int value, int least, int most, const std::string& name) {
    require(value >= least && value <= most, "`" + name + "` is " + std::to_string(value) +
                                                 ", but must be from " + std::to_string(least) + " to " +
                                                 std::to_string(most));
  };
  within(options.rounds, 1, max_rounds, "rounds");
  within(options.early_stopping, 0, max_rounds, "early_stopping");
  within(options.workers.value_or(1), 1, max_workers, "workers");
  within(options.checkpoint_rounds.value_or(1), 1, max_rounds, "checkpoint_rounds");
  require(options.cpus_per_worker.value_or(1) >= 0.0001, "`cpus_per_worker` must be at least 0.0001");
  const double gpus = options.gpus_per_worker;
  require(gpus >= 0 && gpus <= 1, "`gpus_per_worker` must be from 0 to 1, since a worker uses one device");
  require(options.early_stopping == 0 || !options.evaluations.empty(),
          "`early_stopping` needs one of `evaluations` to stop by");
  std::set<std::string> names{training_set};
  for (const Evaluation& evaluation : options.evaluations)
    require(names.insert(evaluation.name).second,
            "two sets are named `" + evaluation.name + "`; give each evaluation set its own name");
  check_parameters(options.booster, options.parameters);
}

std::string default_name(learn::BoosterKind booster) {
  static std::atomic<int> trainings = 0;
  const int number = ++trainings;
  return std::string(to_string(booster)) + (number > 1 ? " " + std::to_string(number) : "");
}

}  // namespace

Ref<Model> train(const Input<Matrix>& matrix, const TrainOptions& options) {
  check_options(options);
  TrainOptions named = options;
  if (named.name.empty()) named.name = default_name(options.booster);
  return leader("boosting::train").remote<lead_training>(matrix.ref, named, keeper().spawn<Vault>());
}

}  // namespace rt::boosting
