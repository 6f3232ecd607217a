#include "checkpoint.hpp"

#include <cstring>
#include <filesystem>
#include <rt/learn/fold_cache.hpp>

#include "base/failure.hpp"
#include "common/keeping.hpp"
#include "report.hpp"

namespace rt::federated {
namespace {

constexpr int format = 1;

template <class T>
std::string digest_of(const T& values) {
  return learn::FoldCache::digest(std::as_bytes(std::span(values)));
}

/// Each array of the state, with its name.
template <class SomeState, class Visit>
void for_arrays(SomeState& state, const Visit& visit) {
  visit("weights", state.weights);
  visit("first_moments", state.moments.first);
  visit("second_moments", state.moments.second);
  visit("stale", state.stale);
  visit("best_weights", state.best_weights);
  visit("turns", state.turns);
}

Json json_of(std::optional<double> number) { return number ? Json(*number) : Json(); }
std::optional<double> optional_in(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.number());
}

void add(Json::Array& parts, const Lesson& lesson) {
  parts.insert(parts.end(),
               {lesson.epochs, lesson.batch_size, lesson.max_samples, lesson.rate, lesson.momentum,
                lesson.weight_decay, lesson.uses_adam, lesson.max_gradient_norm, lesson.mu});
}

}  // namespace

/// A setting that is added later may be added here only when it is not at its default, or no checkpoint would
/// resume.
std::string identity_of(const Data& data, const Settings& settings, const Options& options) {
  const auto& [kind, rate, momentum, beta1, beta2, epsilon, decay] = settings.optimizer;
  const Schedule& schedule = settings.schedule;
  const Privacy& privacy = settings.privacy;
  Json::Array parts{settings.clients_per_round,
                    static_cast<int>(settings.sampling),
                    json_of(settings.softmax_beta),
                    static_cast<int>(kind),
                    rate,
                    momentum,
                    beta1,
                    beta2,
                    epsilon,
                    decay,
                    static_cast<int>(schedule.kind),
                    schedule.gamma,
                    schedule.period,
                    digest_of(schedule.milestones),
                    schedule.floor,
                    settings.drop_chance,
                    settings.stale_chance,
                    privacy.is_local,
                    privacy.is_global,
                    privacy.clip,
                    privacy.epsilon,
                    privacy.sigma,
                    privacy.delta,
                    settings.quantisation.bits,
                    settings.quantisation.sparsity,
                    settings.judges_by_accuracy,
                    settings.falls_back,
                    settings.client_rate_decay,
                    settings.needs_validation() ? settings.validate_every : 0,
                    settings.seed,
                    static_cast<int>(options.model.kind),
                    digest_of(options.model.hidden),
                    options.model.embedding,
                    digest_of(options.model.script),
                    data.classes,
                    data.vocabulary,
                    options.make_model != nullptr,
                    options.strategy.on_client != nullptr,
                    options.strategy.on_server != nullptr};
  add(parts, settings.client);
  if (settings.replay) add(parts, *settings.replay);
  for (const Rows* rows : {&data.train, &data.validation, &data.server})
    parts.insert(parts.end(), {digest_of(rows->numbers), digest_of(rows->bytes), digest_of(rows->labels),
                               digest_of(rows->owners)});
  return digest_of(Json(parts).dump());
}

std::string to_bytes(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  std::string arrays;
  Json sizes = Json::object();
  for_arrays(state, [&](const char* name, const auto& array) {
    sizes.set(name, array.size());
    arrays.append(reinterpret_cast<const char*>(array.data()), std::span(array).size_bytes());
  });
  Json::Array rounds;
  for (const Round& round : checkpoint.rounds) rounds.push_back(to_json(round));
  Json heading = Json::object();
  heading.set("format", format)
      .set("identity", checkpoint.identity)
      .set("round", state.round)
      .set("steps", state.moments.steps)
      .set("last_loss", json_of(state.last_loss))
      .set("best_merit", json_of(state.best_merit))
      .set("setbacks", state.setbacks)
      .set("recent_setbacks", state.recent_setbacks)
      .set("plateaus", state.plateaus)
      .set("arrays", std::move(sizes))
      .set("checksum", digest_of(arrays))
      .set("rounds", std::move(rounds));
  return heading.dump() + "\n" + arrays;
}

Checkpoint checkpoint_from(std::string_view bytes) {
  const Json heading = common::take_heading(bytes, format);
  if (heading["checksum"].text() != digest_of(bytes)) throw Failure("it is damaged");
  Checkpoint checkpoint{heading["identity"].text(),
                        {.round = heading["round"].integer(),
                         .moments = {.steps = heading["steps"].integer()},
                         .last_loss = optional_in(heading["last_loss"]),
                         .best_merit = optional_in(heading["best_merit"]),
                         .setbacks = heading["setbacks"].integer(),
                         .recent_setbacks = heading["recent_setbacks"].integer(),
                         .plateaus = heading["plateaus"].integer()}};
  for_arrays(checkpoint.state, [&](const char* name, auto& array) {
    const auto size = static_cast<size_t>(heading["arrays"][name].integer());
    if (size > bytes.size() / sizeof array[0]) throw Failure("it is damaged");
    array.resize(size);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(array.data()), size * sizeof array[0]));
  });
  for (const Json& round : heading["rounds"].items()) checkpoint.rounds.push_back(round_from(round));
  return checkpoint;
}

Folder::Folder(std::string path) : path_(std::move(path)) {
  if (path_.empty()) return;
  lock_ = common::claim_folder(
      path_, "another simulation is writing to " + path_ + "\n  give this one another --out");
}

Checkpoint Folder::open(const std::string& identity, int64_t rounds, std::optional<bool> resume,
                        const std::function<void(const std::string&)>& notify) const {
  const std::string file = path_ + "/checkpoint";
  const std::optional<std::string> bytes = path_.empty() ? std::nullopt : try_read_file(file);
  if (!bytes && resume.value_or(false))
    notify("there is no " + file + " to resume from, so it starts afresh");
  if (!bytes) return {identity};
  if (resume.value_or(true)) {
    Checkpoint found;
    try {
      found = checkpoint_from(*bytes);
    } catch (const Failure& failure) {
      throw Failure("cannot resume from " + file + ": " + failure.what() +
                    "\n  remove it, or give another --out");
    }
    if (found.identity == identity && found.state.round > rounds)
      throw Failure(path_ + " has " + std::to_string(found.state.round) +
                    " rounds of this simulation already\n  give a shorter run another --out");
    if (found.identity == identity) {
      notify("resuming after round " + std::to_string(found.state.round) + ", from " + file);
      return found;
    }
    if (resume) throw Failure("cannot resume from " + file + ": it is of other data or other settings");
  }
  std::string aside;
  for (int number = 1; aside.empty() || std::filesystem::exists(aside); ++number)
    aside = path_ + "/earlier-" + std::to_string(number);
  std::filesystem::create_directory(aside);
  for (const char* name : {"/model.pt", "/classes.json", "/metrics.csv", "/metrics.json", "/checkpoint"}) {
    if (std::rename((path_ + name).c_str(), (aside + name).c_str()) != 0 && errno != ENOENT)
      fail_with_errno("cannot set aside " + path_ + name);
  }
  notify(std::string(resume ? "resuming is turned off" : "the data or the settings have changed") +
         ", so it starts afresh; the earlier run is now in " + aside);
  return {identity};
}

void Folder::save(const Checkpoint& checkpoint) const {
  if (!path_.empty()) replace_file(path_ + "/checkpoint", to_bytes(checkpoint), 0666, Durable::yes);
}

void Folder::save(const Result& result, const std::vector<std::string>& class_names) const {
  if (path_.empty()) return;
  if (!result.model_file.empty()) replace_file(path_ + "/model.pt", result.model_file, 0666, Durable::no);
  if (!class_names.empty())
    replace_file(path_ + "/classes.json",
                 Json(Json::Array(class_names.begin(), class_names.end())).dump() + "\n", 0666, Durable::no);
  replace_file(path_ + "/metrics.csv", result.csv(), 0666, Durable::no);
  replace_file(path_ + "/metrics.json", result.json(), 0666, Durable::no);
}

}  // namespace rt::federated
