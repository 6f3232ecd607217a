#include "support/model_flags.hpp"

#include <fmt/core.h>

#include <rt/learn/ensemble.hpp>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace rt::cli {
namespace {

/// The kind of problem is not known yet, so a name that suits either will do.
void check_model(const std::string& name) {
  try {
    learn::find_models(name, learn::Problem::regression);
  } catch (const learn::Error&) {
    try {
      learn::find_models(name, learn::Problem::binary);
    } catch (const learn::Error& error) {
      throw UsageError(error.what());
    }
  }
}

std::vector<std::string> models_in(const std::string& list) {
  std::vector<std::string> names;
  for (const std::string& word : split(list, ',')) {
    const std::string name(trim(word));
    if (name == learn::ensemble_name) continue;
    check_model(name);
    names.push_back(name);
  }
  if (names.empty()) throw Failure("--models names no model to train");
  return names;
}

std::string parameter_from(const std::string& text) {
  const size_t dot = text.find('.');
  const size_t equals = text.find('=');
  if (equals == std::string::npos || dot == std::string::npos || dot + 1 >= equals)
    throw UsageError(
        fmt::format("the parameter `{}` must be written as in LightGBM.learning_rate=0.1", text));
  check_model(text.substr(0, dot));
  return "parameter=" + text;
}

/// A list, such as of a network's layers, is written with commas.
std::string text_of(const Json& value) {
  if (value.is<std::string>()) return value.text();
  if (!value.is<Json::Array>()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(item.dump());
  return join(items, ",");
}

std::vector<std::string> parameters_in(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<std::string> lines;
  try {
    const Json file = Json::parse(text);
    for (const auto& [model, parameters] : file.members()) {
      for (const auto& [name, value] : parameters.members())
        lines.push_back(fmt::format("{}.{}={}", model, name, text_of(value)));
    }
  } catch (const Failure& failure) {
    throw Failure(fmt::format(R"({} must be JSON such as {{"LightGBM": {{"learning_rate": 0.1}}}}: {})", path,
                              failure.what()));
  }
  return lines;
}

}  // namespace

std::vector<std::string> ModelFlags::settings() const {
  std::vector<std::string> all;
  for (const auto* parameters : {&from_file, &from_flags}) {
    for (const std::string& text : *parameters) all.push_back(parameter_from(text));
  }
  for (const std::string& name : models) all.push_back("model=" + name);
  return all;
}

void add_model_flags(Command command, ModelFlags& flags) {
  using Text = const std::string&;
  command
      .option("--models", "LIST",
              "Names, or families such as GBM, with commas between (default: the preset's)",
              [&flags](Text list) { flags.models = models_in(list); })
      .repeated("--param", "MODEL.NAME=VALUE", "A model's parameter", flags.from_flags)
      .option("--params", "FILE", R"(Parameters as JSON: {"LightGBM": {"learning_rate": 0.1}})",
              [&flags](Text path) { flags.from_file = parameters_in(path); });
}

}  // namespace rt::cli
