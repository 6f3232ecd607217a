// A study's result as text, CSV and JSON.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "common/words.hpp"
#include "remarks.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

/// A spreadsheet would run text that starts like a formula.
std::string text_cell(std::string text) {
  if (!text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",\"\r\n;") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string number_cell(std::optional<double> number) {
  return number && std::isfinite(*number) ? to_string(Value(*number)) : "";
}

Json json_of(const Trial& trial) {
  Json metrics = Json::object();
  for (const auto& [name, value] : trial.metrics) metrics.set(name, value);
  Json json = Json::object();
  json.set("trial", trial.id)
      .set("state", to_string(trial.state))
      .set("score", trial.score ? Json(*trial.score) : Json())
      .set("config", to_json(trial.config))
      .set("metrics", std::move(metrics))
      .set("reached", trial.time())
      .set("seconds", trial.seconds)
      .set("parent", trial.parent != 0 ? Json(trial.parent) : Json())
      .set("cause", trial.cause);
  return json;
}

}  // namespace

std::string Result::summary() const {
  std::map<Trial::State, int> counts;
  for (const Trial& trial : trials) ++counts[trial.state];
  std::string text = std::to_string(trials.size()) + (trials.size() == 1 ? " trial in " : " trials in ") +
                     duration_text(seconds);
  const char* separator = ": ";
  for (const auto& [state, count] : counts)
    text.append(std::exchange(separator, ", "))
        .append(std::to_string(count))
        .append(" ")
        .append(to_string(state));
  if (!best.score) return text + ".\nNo trial has a score.\n";
  text += ".\nThe best " + metric + " is " + short_text(*best.score) + ", by trial " +
          std::to_string(best.id) + ":\n";
  for (const Parameter& parameter : space) {
    if (best.config.has(parameter.name))
      text += "  " + parameter.name + " = " + best.config.text(parameter.name) + "\n";
  }
  for (const std::string& remark : remarks) text += remark + "\n";
  return text;
}

std::string Result::csv() const {
  std::set<std::string> others;
  for (const Trial& trial : trials) {
    for (const auto& [name, value] : trial.metrics) {
      if (name != metric && others.size() < 2 * max_parameters) others.insert(name);
    }
  }
  std::set<std::string> taken{"trial", "state", "reached", "seconds", "parent", "cause"};
  const auto column = [&](const std::string& name, const char* kind) {
    return "," + text_cell(taken.insert(name).second ? name : kind + name);
  };
  std::string text = "trial,state" + column(metric, "metric.");
  for (const Parameter& parameter : space) text += column(parameter.name, "config.");
  for (const std::string& name : others) text += column(name, "metric.");
  text += ",reached,seconds,parent,cause\n";
  for (const Trial& trial : trials) {
    text.append(std::to_string(trial.id))
        .append(",")
        .append(to_string(trial.state))
        .append(",")
        .append(number_cell(trial.score));
    for (const Parameter& parameter : space) {
      const std::string value = trial.config.has(parameter.name) ? trial.config.text(parameter.name) : "";
      text += "," + (!value.empty() && number_in(trial.config.values.at(parameter.name)) ? value
                                                                                         : text_cell(value));
    }
    for (const std::string& name : others)
      text += "," + (trial.metrics.contains(name) ? number_cell(trial.metrics.at(name)) : "");
    text += "," + number_cell(trial.time()) + "," + number_cell(trial.seconds) + "," +
            (trial.parent != 0 ? std::to_string(trial.parent) : "") + "," +
            text_cell(common::first_line(trial.cause)) + "\n";
  }
  return text;
}

std::string Result::json() const {
  Json::Array all;
  for (const Trial& trial : trials) all.push_back(json_of(trial));
  Json json = Json::object();
  json.set("metric", metric)
      .set("score", best.score ? Json(*best.score) : Json())
      .set("best", best.score ? json_of(best) : Json())
      .set("seconds", seconds)
      .set("remarks", Json::Array(remarks.begin(), remarks.end()))
      .set("trials", std::move(all));
  return json.dump() + "\n";
}

}  // namespace rt::tuning
