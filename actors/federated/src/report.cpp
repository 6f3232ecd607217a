#include "report.hpp"

#include <array>
#include <cmath>

#include "common/words.hpp"

namespace rt::federated {
namespace {

using common::counted;
using common::printed;

constexpr std::array<std::pair<const char*, double Timing::*>, 5> phases{
    {{"training", &Timing::training},
     {"waiting", &Timing::waiting},
     {"transfer", &Timing::transfer},
     {"aggregation", &Timing::aggregation},
     {"evaluation", &Timing::evaluation}}};
constexpr std::array<std::pair<const char*, int64_t Round::*>, 6> counts{
    {{"round", &Round::number},
     {"clients", &Round::clients},
     {"dropped", &Round::dropped},
     {"diverged", &Round::diverged},
     {"upload_bytes", &Round::upload_bytes},
     {"sent_bytes", &Round::sent_bytes}}};
constexpr std::array<std::pair<const char*, std::optional<double> Round::*>, 3> amounts{
    {{"train_loss", &Round::train_loss},
     {"epsilon", &Round::epsilon},
     {"local_epsilon", &Round::local_epsilon}}};
constexpr std::array<std::pair<const char*, std::optional<Scores> Round::*>, 2> sets{
    {{"validation", &Round::validation}, {"test", &Round::test}}};

std::string time_text(const Timing& time, double scale, const char* unit) {
  std::string text;
  for (const auto& [name, phase] : phases) {
    if (phase != &Timing::evaluation || time.evaluation > 0)
      text += printed("%s%s %.1f", text.empty() ? "" : ", ", name, time.*phase * scale);
  }
  return text + unit;
}

std::string privacy_text(const Round& round, double delta) {
  std::string text;
  if (round.epsilon) text += printed("epsilon %.4g, ", *round.epsilon);
  if (round.local_epsilon) text += printed("local epsilon %.4g, ", *round.local_epsilon);
  return text.empty() ? "" : text + printed("delta %g", delta);
}

}  // namespace

Json to_json(const Round& round) {
  Json json = Json::object();
  for (const auto& [name, count] : counts) json.set(name, round.*count);
  for (const auto& [name, amount] : amounts) json.set(name, round.*amount ? Json(*(round.*amount)) : Json());
  for (const auto& [name, set] : sets) {
    const std::optional<Scores>& scores = round.*set;
    json.set(name + std::string("_loss"), scores ? Json(scores->loss) : Json())
        .set(name + std::string("_accuracy"), scores ? Json(scores->accuracy) : Json());
  }
  json.set("fell_back", round.fell_back);
  for (const auto& [name, phase] : phases)
    json.set(name + std::string("_seconds"), std::round(round.seconds.*phase * 1e6) / 1e6);
  return json;
}

Round round_from(const Json& json) {
  const auto number = [&](const std::string& name) {
    return json[name].is_null() ? std::nullopt : std::optional(json[name].number());
  };
  Round round{.fell_back = json["fell_back"].boolean()};
  for (const auto& [name, count] : counts) round.*count = json[name].integer();
  for (const auto& [name, amount] : amounts) round.*amount = number(name);
  for (const auto& [name, set] : sets) {
    if (const auto accuracy = number(name + std::string("_accuracy")))
      round.*set = Scores{number(name + std::string("_loss")).value_or(NAN), *accuracy};
  }
  for (const auto& [name, phase] : phases)
    round.seconds.*phase = json[name + std::string("_seconds")].number();
  return round;
}

void plot(const Run& run, const Round& round) {
  const auto step = static_cast<double>(round.number);
  if (round.train_loss) run.log("loss", step, *round.train_loss, "training");
  for (const auto& [name, set] : sets) {
    if (!(round.*set)) continue;
    run.log("loss", step, (round.*set)->loss, name);
    run.log("accuracy", step, (round.*set)->accuracy, name);
  }
  if (round.epsilon) run.log("epsilon", step, *round.epsilon, "global");
  if (round.local_epsilon) run.log("epsilon", step, *round.local_epsilon, "local");
  for (const auto& [name, phase] : phases) {
    if (round.number > 0 && phase != &Timing::evaluation)
      run.log("seconds a round", step, round.seconds.*phase, name);
  }
}

std::string describe(const Round& round, const Settings& settings) {
  std::string text = printed("round %ld of %ld:", round.number, settings.rounds);
  if (round.train_loss) text += printed(" loss %.4f;", *round.train_loss);
  if (round.dropped > 0) text += printed(" %ld dropped;", round.dropped);
  if (round.diverged > 0) text += printed(" %ld diverged;", round.diverged);
  for (const auto& [name, set] : sets) {
    if (round.*set)
      text += printed(" %s accuracy %.4f, loss %.4f;", name, (round.*set)->accuracy, (round.*set)->loss);
  }
  if (round.fell_back) text += " back to the best model;";
  if (const std::string spent = privacy_text(round, settings.privacy.delta); !spent.empty())
    text += " " + spent + ";";
  return text + " " + time_text(round.seconds, 1e3, " ms");
}

std::optional<Scores> Result::test() const {
  for (auto round = rounds.rbegin(); round != rounds.rend(); ++round) {
    if (round->test) return round->test;
  }
  return std::nullopt;
}

std::string Result::summary() const {
  if (rounds.empty()) return "No round was finished.\n";
  Timing time;
  double uploaded = 0;
  double sent = 0;
  for (const Round& round : rounds) {
    for (const auto& [name, phase] : phases) time.*phase += round.seconds.*phase;
    uploaded += static_cast<double>(round.upload_bytes) / 1e6;
    sent += static_cast<double>(round.sent_bytes) / 1e6;
  }
  std::string text =
      printed("%s over %s, on %s, with %zu weights.\n", counted(rounds.back().number, "round").c_str(),
              counted(clients, "client").c_str(), counted(workers, "worker").c_str(), weights.size());
  if (const std::optional<Scores> scores = test())
    text += printed("Test accuracy %.4f, loss %.4f.\n", scores->accuracy, scores->loss);
  if (const std::string spent = privacy_text(rounds.back(), delta); !spent.empty())
    text += "Privacy spent: " + spent + ".\n";
  return text + "Time: " + time_text(time, 1, " s") +
         printed(".\nClients uploaded %.1f MB, and the server received %.1f MB.\n", uploaded, sent);
}

std::string Result::csv() const {
  std::string text;
  const auto add_row = [&](const Json& row, bool is_heading) {
    for (const auto& [name, value] : row.members()) {
      const std::string cell = is_heading ? name : value.dump();
      text += (cell == "null" ? "" : cell) + ",";
    }
    text.back() = '\n';
  };
  add_row(to_json({}), true);
  for (const Round& round : rounds) add_row(to_json(round), false);
  return text;
}

std::string Result::json() const {
  Json::Array all;
  for (const Round& round : rounds) all.push_back(to_json(round));
  const Json last = all.empty() ? to_json({}) : all.back();
  Json json = Json::object();
  json.set("metric", "accuracy")
      .set("score", test() ? Json(test()->accuracy) : Json())
      .set("clients", clients)
      .set("workers", workers)
      .set("weights", weights.size())
      .set("epsilon", last["epsilon"])
      .set("local_epsilon", last["local_epsilon"])
      .set("delta", delta > 0 ? Json(delta) : Json())
      .set("rounds", std::move(all));
  return json.dump() + "\n";
}

}  // namespace rt::federated
