#include "tune/study_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "support/command.hpp"
#include "support/config_file.hpp"

namespace rt::cli {
namespace {

using tuning::Parameter;
using tuning::Value;

constexpr double tiny = 1e-9;

Value value_of(const Setting& scalar) {
  if (const std::optional<bool> flag = scalar.as_boolean()) return *flag;
  const std::optional<double> number = scalar.as_number();
  // 007 is a name, and a number of many digits would not reach the program as it was written.
  const bool is_whole = number && scalar.text.find_first_of(".eE") == std::string::npos;
  if (is_whole)
    return std::abs(*number) < 1e15 && std::to_string(std::llround(*number)) == scalar.text
               ? Value(int64_t{std::llround(*number)})
               : Value(scalar.text);
  return number ? Value(*number) : Value(scalar.text);
}

/// A lone value is a list of one.
std::vector<Value> values_in(ConfigFile& file, const Setting& setting) {
  if (setting.kind != Setting::Kind::list) return {file.text(&setting) ? value_of(setting) : Value()};
  std::vector<Value> values;
  for (const Setting& item : setting.children) {
    if (item.kind == Setting::Kind::empty)
      file.complain(item, "a choice is empty; to have the word null, put it in quotes");
    if (item.kind != Setting::Kind::empty && file.text(&item)) values.push_back(value_of(item));
  }
  return values;
}

void read_range(ConfigFile& file, const Setting& range, Parameter& parameter) {
  if (range.kind != Setting::Kind::list || range.children.size() != 2)
    return file.complain(range, "a range is a list of two numbers, as in [1, 10]");
  parameter.low = file.number(&range.children[0], -HUGE_VAL, HUGE_VAL).value_or(0);
  parameter.high = file.number(&range.children[1], -HUGE_VAL, HUGE_VAL).value_or(0);
}

Parameter read_parameter(ConfigFile& file, const Setting& entry) {
  if (entry.kind == Setting::Kind::scalar && !entry.is_quoted && entry.text == "bool")
    return tuning::boolean(entry.key);
  if (entry.kind == Setting::Kind::scalar) return tuning::choice(entry.key, {value_of(entry)});
  Parameter parameter{entry.key};
  if (!file.expect_map(&entry, {"real", "int", "choice", "bool", "log", "step", "when"})) return parameter;
  const auto is_kind = [](const Setting& child) {
    return child.key == "real" || child.key == "int" || child.key == "choice" || child.key == "bool";
  };
  if (std::ranges::count_if(entry.children, is_kind) != 1) {
    file.complain(entry, "it needs one of `real`, `int`, `choice` and `bool`");
    return parameter;
  }
  const Setting& kind = *std::ranges::find_if(entry.children, is_kind);
  if (kind.key == "bool") parameter = tuning::boolean(entry.key);
  if (kind.key == "choice") parameter = tuning::choice(entry.key, values_in(file, kind));
  if (kind.key == "int") parameter.kind = Parameter::Kind::integer;
  if (parameter.kind != Parameter::Kind::choice) read_range(file, kind, parameter);
  parameter.is_log = file.boolean(entry.find("log")).value_or(false);
  if (const std::optional<double> step = file.number(entry.find("step"), -HUGE_VAL, HUGE_VAL))
    parameter = parameter.stepped(*step);
  const Setting* when = entry.find("when");
  if (when == nullptr) return parameter;
  if (when->kind == Setting::Kind::map && when->children.size() == 1)
    return parameter.when(when->children[0].key, values_in(file, when->children[0]));
  file.complain(*when, "it names one choice and its values, as in {optimizer: [sgd]}");
  return parameter;
}

tuning::Space read_space(ConfigFile& file, const Setting* map) {
  tuning::Space space;
  if (map == nullptr) return space;
  if (map->kind != Setting::Kind::map || map->children.size() > tuning::max_parameters) {
    file.complain(*map, "it must be a map of up to " + std::to_string(tuning::max_parameters) +
                            " parameters, as in {lr: {real: [0.001, 0.1]}}");
    return space;
  }
  for (const Setting& entry : map->children) {
    const size_t before = file.problem_count();
    space.push_back(read_parameter(file, entry));
    if (file.problem_count() > before) continue;
    if (const std::string flaw = tuning::flaw_of(space, space.size() - 1); !flaw.empty())
      file.complain(entry, flaw);
  }
  return space;
}

/// `read` throws a Failure on bad text.
template <class Read>
auto read_with(ConfigFile& file, const Setting* setting, const Read& read)
    -> std::optional<decltype(read(""))> {
  try {
    if (const std::optional<std::string> text = file.text(setting)) return read(*text);
  } catch (const Failure& failure) {
    file.complain(*setting, failure.what());
  }
  return std::nullopt;
}

Resources read_resources(ConfigFile& file, const Setting* map) {
  if (!file.expect_map(map, {"cpus", "gpus", "memory", "gpu_memory", "custom"})) return {};
  const auto bytes = [&](const char* key) {
    return read_with(file, map->find(key),
                     [](const std::string& text) { return static_cast<int64_t>(parse_bytes(text)); });
  };
  Resources resources{.cpus = file.number(map->find("cpus"), 0, 1e6),
                      .gpus = file.number(map->find("gpus"), 0, 1e6),
                      .memory = bytes("memory"),
                      .gpu_memory = bytes("gpu_memory")};
  if (const Setting* custom = map->find("custom")) {
    if (custom->kind != Setting::Kind::map) file.complain(*custom, "it must be a map, as in {licence: 1}");
    for (const Setting& each : custom->children)
      resources.resources[each.key] = file.number(&each, 0, 1e9).value_or(0);
  }
  return resources;
}

}  // namespace

jobs::TuneRequest read_study_file(const std::string& path) {
  ConfigFile file(path);
  const Setting& root = file.root();
  file.expect_map(&root, {"metric", "mode", "space", "trials", "time_limit", "target", "searcher",
                          "scheduler", "time_key", "max_time", "grace", "reduction", "resources",
                          "max_concurrent", "trial_timeout", "seed", "grid_points", "pass"});
  const auto duration = [&](const char* key) {
    return read_with(file, root.find(key),
                     [](const std::string& text) { return seconds(read_duration(text, "it")); });
  };
  jobs::TuneRequest request{
      .space = read_space(file, file.require(root, "space")),
      .program = {.takes_variables = file.one_of(root.find("pass"), {"arguments", "variables"}) == 1,
                  .timeout = duration("trial_timeout")},
      .metric = file.text(file.require(root, "metric")).value_or(""),
      .mode = static_cast<tuning::Mode>(file.one_of(file.require(root, "mode"), {"max", "min"}).value_or(0)),
      .trials = file.integer(root.find("trials"), 1, tuning::max_trials),
      .time_limit = duration("time_limit"),
      .target = file.number(root.find("target"), -HUGE_VAL, HUGE_VAL),
      .searcher = static_cast<tuning::Searcher>(
          file.one_of(root.find("searcher"), {"tpe", "random", "grid"}).value_or(0)),
      .scheduler = static_cast<tuning::Scheduler>(
          file.one_of(root.find("scheduler"), {"fifo", "median", "asha", "asha_pausing", "hyperband", "pbt"})
              .value_or(0)),
      .time_key = file.text(root.find("time_key")).value_or(""),
      .max_time = file.number(root.find("max_time"), tiny, HUGE_VAL),
      .grace = file.number(root.find("grace"), tiny, HUGE_VAL).value_or(1),
      .reduction = file.number(root.find("reduction"), 1.5, 100).value_or(3),
      .resources = read_resources(file, root.find("resources")),
      .max_concurrent = file.integer(root.find("max_concurrent"), 1, tuning::max_trials),
      .seed = static_cast<uint64_t>(file.integer(root.find("seed"), 0, UINT32_MAX).value_or(0)),
      .grid_points =
          static_cast<int>(file.integer(root.find("grid_points"), 2, tuning::max_trials).value_or(5))};
  if (request.program.timeout == 0) file.complain(*root.find("trial_timeout"), "it must be above 0");
  for (const Parameter& parameter : request.program.takes_variables ? request.space : tuning::Space()) {
    const std::string name = jobs::variable_name(parameter.name);
    if (name == "PATH" || name == "HOME" || name == "PWD" || name == "PYTHONPATH" ||
        name.starts_with("LD_") || name.starts_with("RT_"))
      file.complain(*root.find("space")->find(parameter.name),
                    "it would replace the variable " + name + "; give it another name");
  }
  file.finish();
  return request;
}

}  // namespace rt::cli
