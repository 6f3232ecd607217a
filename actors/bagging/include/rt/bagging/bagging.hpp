/// Trains one model for each fold of a dataset, in parallel, on a group of actors. docs/bagging.md is the
/// guide.
#pragma once

#include <functional>
#include <optional>
#include <rt/learn/learn.hpp>
#include <rt/rt.hpp>

namespace rt::bagging {

/// Something that happened to one fold.
struct Progress {
  enum class Event : uint8_t { started, finished, lost };
  Event event = Event::started;
  std::string fold;
  int finished = 0;
  int total = 0;
  /// For a fold that finished: its score on the rows that it held out, and its time.
  double score = 0;
  double seconds = 0;
  /// For a fold that was lost and will be trained again: what happened to its worker.
  std::string cause{};
  /// The model whose fold it is.
  std::string model{};
};

struct Options {
  int folds = 8;
  int repeats = 1;
  uint64_t seed = 0;
  /// Accuracy for classes and RMSE for regression, unless set.
  std::optional<learn::Metric> metric{};
  /// Labelled rows to score the bagged model on, from `learn::apply_schema`. No fold trains on them.
  const learn::Dataset* test = nullptr;
  /// What each fold holds. `default_bundle` fills in what is unset.
  Resources bundle{};
  /// Gives a fold a bundle of its own, in place of `bundle`.
  std::function<Resources(const learn::Fold&)> bundle_of{};
  /// How often one fold is trained again after its worker died.
  int retries = 3;
  /// Called on the thread that called `fit`.
  std::function<void(const Progress&)> on_progress{};
  /// Trains one fold at a time in each of these reserved bundles, and uses nothing else. A fold then gets 1
  /// CPU unless `bundle` says more.
  Placement placement{};
};

struct Result {
  learn::BaggedModel model;
  /// Each training row, as predicted by the folds that held it out.
  learn::Predictions out_of_fold;
  learn::Metric metric = learn::Metric::accuracy;
  /// Of `out_of_fold`.
  double score = 0;
  /// Empty without test data.
  learn::Predictions test_predictions{};
  std::optional<double> test_score{};
  /// Wall time.
  double seconds = 0;
  /// What the learner had to say, each once.
  std::vector<std::string> notices{};
};

/// Completes `given`. A fold gets the cluster's CPUs divided by the folds, from 1 up to the largest node, and
/// 2 of them are overhead once it has 8.
Resources default_bundle(Resources given, int folds, const std::vector<Node>& nodes);

namespace detail {

using Blob = std::vector<std::byte>;

/// An actor, with its learner's type erased. It ends when this is destroyed.
struct Member {
  Ref<void> ready;
  /// Takes a name for the call, and the learner's place among those that it was hired for.
  std::function<Ref<learn::FoldResult>(const std::string&, size_t, const learn::Fold&,
                                       const learn::FitOptions&)>
      train;
  std::function<void()> kill;
};

/// Starts a group of members, given the stored training and test data.
using Hire =
    std::function<std::vector<Member>(const rt::Options&, int size, const Ref<Blob>&, const Ref<Blob>&)>;

Result fit(const learn::LearnerRef& learner, const learn::Dataset& data, const Options& options,
           const Hire& hire);

}  // namespace detail

/// The actor that trains folds. It reads the data in place, so a node has one copy however many folds it
/// runs.
template <learn::Learner L>
class FoldTrainer {
 public:
  FoldTrainer(std::vector<L> learners, std::span<const std::byte> data, std::span<const std::byte> test)
      : learners_(std::move(learners)), data_(data) {
    if (!test.empty()) test_.emplace(test);
  }

  learn::FoldResult train(size_t learner, const learn::Fold& fold, learn::FitOptions options) const {
    options.threads = rt::context().threads;
    if constexpr (std::same_as<L, learn::BuiltIn>) {
      if (fold.held_out.size() == data_.rows())
        return learn::fit_out_of_bag(learners_.at(learner), data_, fold, options, test_);
    }
    return learn::fit_fold(learners_.at(learner), data_, fold, options, test_);
  }

 private:
  std::vector<L> learners_;
  learn::DatasetView data_;
  std::optional<learn::DatasetView> test_;
};

namespace detail {

template <learn::Learner L>
Hire hire_for(std::vector<L> learners) {
  return [learners = std::move(learners)](const rt::Options& bundle, int size, const Ref<Blob>& rows,
                                          const Ref<Blob>& test) {
    std::vector<Member> members;
    for (const auto& actor : rt::with(bundle).spawn_group<FoldTrainer<L>>(size, learners, rows, test)) {
      const auto train = [actor](const std::string& name, size_t learner, const learn::Fold& fold,
                                 const learn::FitOptions& how) {
        return actor.with({.name = name}).template call<&FoldTrainer<L>::train>(learner, fold, how);
      };
      members.push_back({actor.ready(), train, [actor] { rt::kill(actor); }});
    }
    return members;
  };
}

}  // namespace detail

/// Bags `learner`, which travels to each member as any argument does. The result does not depend on the
/// cluster, or on which workers died.
template <learn::Learner L>
Result fit(const L& learner, const learn::Dataset& data, const Options& options = {}) {
  return detail::fit(learner, data, options, detail::hire_for(std::vector<L>{learner}));
}

}  // namespace rt::bagging
