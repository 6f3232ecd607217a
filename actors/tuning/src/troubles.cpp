#include "troubles.hpp"

#include <cctype>
#include <utility>

#include "common/words.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

constexpr size_t max_kinds = 20;

/// Its first line with no numbers, since those tend to be of the one trial.
std::string kind_of(const std::string& cause) {
  // A program's own error ends its output.
  const size_t quoted = cause.rfind("\n  | ");
  std::string kind = common::first_line(cause) + (quoted == std::string::npos ? "" : cause.substr(quoted));
  std::erase_if(kind, [](unsigned char letter) {
    return std::isdigit(letter) != 0 || letter == '.' || letter == '-' || letter == 'e';
  });
  return kind;
}

}  // namespace

void Troubles::on_failure(const Trial& trial, const std::string& log_path) {
  const std::string name = kind_of(trial.cause);
  if (kinds_.size() == max_kinds && !kinds_.contains(name)) return;
  Kind& kind = kinds_[name];
  kind.trials.push_back(trial.id);
  kind.has_reported |= trial.score.has_value();
  if (kind.message.empty()) {
    kind.message =
        trial.cause + "\n  that was trial " + std::to_string(trial.id) + ", with " + to_string(trial.config);
    if (!log_path.empty()) kind.message += "; its output is in " + log_path;
  }
  if (has_succeeded_ || kinds_.size() > 1) tell_all();
}

void Troubles::on_success() {
  if (!std::exchange(has_succeeded_, true)) tell_all();
}

void Troubles::tell_all() {
  for (auto& [name, kind] : kinds_) {
    if (!std::exchange(kind.is_told, true))
      notify_("a trial has failed, and the study goes on: " + kind.message);
  }
}

std::vector<int> Troubles::hopeless(bool is_over, bool others_report) const {
  if (has_succeeded_ || kinds_.size() != 1) return {};
  const Kind& kind = kinds_.begin()->second;
  const bool is_enough = std::ssize(kind.trials) >= hopeless_after && (kind.has_reported || !others_report);
  return is_enough || (is_over && !others_report) ? kind.trials : std::vector<int>();
}

std::string Troubles::error() const {
  const Kind& kind = kinds_.begin()->second;
  return (kind.trials.size() == 1
              ? "the only trial has failed: "
              : "the first " + std::to_string(kind.trials.size()) + " trials all failed alike: ") +
         kind.message;
}

}  // namespace rt::tuning
