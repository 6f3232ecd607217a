// The driver's part: it stores the data, calls the server once a round, and keeps the checkpoint.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "base/failure.hpp"
#include "base/time.hpp"
#include "checkpoint.hpp"
#include "common/words.hpp"
#include "reading.hpp"
#include "report.hpp"
#include "server.hpp"

namespace rt::federated {
namespace {

/// Samples are evaluated so many at a time, whatever the workers, so that the scores do not depend on those.
constexpr uint32_t part_samples = 250;
constexpr Duration least_checkpoint_interval = 500ms;
/// Checkpoints take no more than a twentieth of the time.
constexpr int checkpoint_spacing = 20;
constexpr double stop_check_seconds = 0.1;

void check(const Data& data, const Settings& settings, const Options& options) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw InvalidArgument("cannot simulate: " + rule);
  };
  settings.check();
  require(data.train.size() > 0 && data.train.owners.size() == data.train.size(),
          "there must be training samples, each with its owner");
  for (const Rows* rows : {&data.train, &data.validation, &data.test, &data.server}) {
    require(rows->size() == 0 || rows->width() == data.train.width(), "the sets' samples differ in size");
    require(rows->labels.size() == (data.classes > 0 ? rows->size() : 0) && rows->size() <= UINT32_MAX,
            "each sample needs one label");
    require(
        std::ranges::all_of(rows->labels, [&](int32_t label) { return label >= 0 && label < data.classes; }),
        "a label is not one of the " + std::to_string(data.classes) + " classes");
  }
  require(!settings.replay || data.server.size() > 0, "replay needs the server's own data");
  require(!settings.needs_validation() || data.validation.size() > 0,
          "falling back, and rates that follow the score, need validation data");
  require(options.workers.value_or(1) >= 1 && options.cpus_per_worker > 0,
          "there must be a worker, with some CPU");
  const bool is_recurrent =
      options.model.kind == ModelSpec::Kind::gru || options.model.kind == ModelSpec::Kind::lstm;
  require(options.make_model != nullptr || options.model.kind == ModelSpec::Kind::script ||
              is_recurrent == (data.vocabulary > 0),
          is_recurrent ? "a GRU or LSTM is for text, and these samples are numbers"
                       : "these samples are text, which needs a GRU, an LSTM or a model of your own");
}

uint32_t store(const Rows& rows, std::vector<Shard>& shards) {
  shards.push_back({rt::put(rows.numbers), rt::put(rows.bytes), rt::put(rows.labels)});
  return static_cast<uint32_t>(shards.size() - 1);
}

/// Each gets as many shards as there are workers, so that a shard's number says where it is at home.
std::vector<Stretch> store_groups(const Rows& rows, const std::vector<uint32_t>& group_of, uint32_t homes,
                                  std::vector<Shard>& shards) {
  if (group_of.empty()) return {};
  std::vector<Stretch> groups(std::ranges::max(group_of) + size_t{1});
  for (const uint32_t group : group_of) ++groups[group].count;
  std::vector<std::vector<uint32_t>> members(homes);
  for (size_t group = 0; group < groups.size(); ++group) {
    std::vector<uint32_t>& own = members[group % homes];
    groups[group] = {static_cast<uint32_t>(shards.size() + group % homes), static_cast<uint32_t>(own.size()),
                     groups[group].count};
    own.resize(own.size() + groups[group].count);
  }
  std::vector<uint32_t> placed(groups.size());
  for (uint32_t row = 0; row < group_of.size(); ++row)
    members[group_of[row] % homes][groups[group_of[row]].first + placed[group_of[row]]++] = row;
  for (const std::vector<uint32_t>& own : members) store(select(rows, own), shards);
  std::erase_if(groups, [](const Stretch& group) { return group.count == 0; });
  return groups;
}

std::vector<Stretch> store_parts(const Rows& rows, uint32_t homes, std::vector<Shard>& shards) {
  std::vector<uint32_t> part_of(rows.size());
  for (uint32_t row = 0; row < part_of.size(); ++row) part_of[row] = row / part_samples;
  return store_groups(rows, part_of, homes, shards);
}

Plan plan_for(const Data& data, const Settings& settings, const Options& options) {
  Plan plan{.kit = {settings,
                    {data.train.shape, data.classes, data.vocabulary, false, settings.seed},
                    options.model,
                    portable(options.make_model),
                    portable(options.strategy.on_client)},
            .on_server = portable(options.strategy.on_server),
            .staffing = {options.workers, options.cpus_per_worker, options.gpus_per_worker}};
  ModelSpec& model = plan.kit.model;
  if (model.hidden.empty())
    model.hidden =
        model.kind == ModelSpec::Kind::mlp ? std::vector<int64_t>{200, 200} : std::vector<int64_t>{128};
  if (model.embedding == 0) model.embedding = 64;
  plan.first_workers = settle(plan.staffing, settings.clients_per_round).workers.value();
  const uint32_t homes = plan.first_workers;
  std::vector<Shard>& shards = plan.kit.shards;
  plan.clients = store_groups(data.train, data.train.owners, homes, shards);
  plan.validation = store_parts(data.validation, homes, shards);
  plan.test = store_parts(data.test, homes, shards);
  plan.server = {store(data.server, shards), 0, static_cast<uint32_t>(data.server.size())};
  if (settings.clients_per_round > std::ssize(plan.clients))
    throw InvalidArgument("a round is to have " + std::to_string(settings.clients_per_round) +
                          " clients, but the data has only " + std::to_string(plan.clients.size()));
  plan.kit.most_terms =
      settings.sampling == Sampling::fixed ? settings.clients_per_round : std::ssize(plan.clients);
  return plan;
}

class Driver {
 public:
  Driver(const Settings& settings, const Options& options)
      : settings_(settings), options_(options), folder_(options.out), run_(options.name) {}

  Result run(Data data) {
    for (const std::string& notice : data.notices) notify(notice);
    if (settings_.privacy.is_on() && !settings_.softmax_beta && options_.strategy.on_client == nullptr)
      notify("under privacy every client weighs the same, whatever its samples");
    const std::string identity = options_.out.empty() ? "" : identity_of(data, settings_, options_);
    const Plan plan = plan_for(data, settings_, options_);
    const std::vector<std::string> class_names = std::exchange(data, {}).class_names;
    saved_ = folder_.open(identity, settings_.rounds, options_.resume,
                          [this](const std::string& notice) { notify(notice); });
    rounds_ = saved_.rounds;
    for (const Round& round : rounds_) plot(run_, round);
    server_ = rt::with({.node = context().node}).spawn<Server>(plan, saved_.state);

    Result result{.clients = std::ssize(plan.clients),
                  .workers = plan.first_workers,
                  .delta = settings_.privacy.is_on() ? settings_.privacy.delta : 0};
    if (play()) {
      result.model_file = rt::get(server_.call<&Server::model_file>());
      result.workers = rt::get(server_.call<&Server::workers>());
    }
    rt::kill(server_);
    result.weights = std::move(saved_.state.weights);
    result.rounds = std::move(saved_.rounds);
    folder_.save(result, class_names);
    return result;
  }

 private:
  void notify(const std::string& notice) const { common::notify(options_.on_notice, notice); }

  bool is_stopping() const { return options_.should_stop && options_.should_stop(); }

  /// False if the run is stopped meanwhile. A round that is nearly done is worth a second's wait.
  bool take(const Ref<Step>& call) {
    for (int patience = 10; rt::wait({call}, 1, stop_check_seconds).ready.empty();) {
      if (is_stopping() && --patience == 0) return false;
    }
    const Step step = rt::get(call);
    for (const std::string& notice : step.notices) notify(notice);
    if (!step.error.empty()) throw Failure(step.error);
    if (step.round.number == 0 && !step.round.validation && !step.round.test) return true;
    plot(run_, rounds_.emplace_back(step.round));
    options_.on_round ? options_.on_round(step.round)
                      : void(std::fprintf(stderr, "%s\n", describe(step.round, settings_).c_str()));
    return true;
  }

  void save() {
    const Instant start = Clock::now();
    saved_.state = rt::get(server_.call<&Server::state>());
    saved_.rounds = rounds_;
    folder_.save(saved_);
    save_at_ = Clock::now() +
               std::max<Duration>(least_checkpoint_interval, (Clock::now() - start) * checkpoint_spacing);
  }

  /// False if it was stopped.
  bool play() {
    if (!take(server_.call<&Server::begin>())) return false;
    save_at_ = Clock::now() + least_checkpoint_interval;
    int64_t round = saved_.state.round;
    for (; round < settings_.rounds && !is_stopping(); ++round) {
      if (!options_.out.empty() && Clock::now() >= save_at_) save();
      if (!take(server_.call<&Server::next_round>())) return false;
    }
    save();
    return round == settings_.rounds;
  }

  const Settings& settings_;
  const Options& options_;
  Folder folder_;
  Run run_;
  Actor<Server> server_;
  Checkpoint saved_;
  std::vector<Round> rounds_;
  Instant save_at_;
};

}  // namespace

Result run(Data data, const Settings& settings, const Options& options) {
  check(data, settings, options);
  return Driver(settings, options).run(std::move(data));
}

}  // namespace rt::federated
