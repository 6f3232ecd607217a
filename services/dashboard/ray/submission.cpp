#include "ray/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/bundle.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "ray/packages.hpp"
#include "wire/token.hpp"

namespace rt::dashboard {
namespace {

constexpr size_t max_id_bytes = 200;
constexpr size_t max_name_bytes = 60;
constexpr std::string_view package_scheme = "gcs://";

const std::string& text_of(const Json& value, const std::string& field) {
  if (!value.is<std::string>()) throw Failure(fmt::format("`{}` must be a string", field));
  if (value.text().find('\0') != std::string::npos)
    throw Failure(fmt::format("`{}` has a NUL character", field));
  return value.text();
}

/// None, if it is null.
const Json::Object& members_of(const Json& value, const std::string& field) {
  static const Json::Object none;
  if (!value.is_null() && !value.is<Json::Object>())
    throw Failure(fmt::format("`{}` must be an object", field));
  return value.is_null() ? none : value.members();
}

/// `key` as the start of KEY=VALUE.
std::string start_of_pair(const std::string& key, const std::string& field) {
  if (key.empty() || key.find_first_of(std::string_view("=\0", 2)) != std::string::npos)
    throw Failure(fmt::format("a name in `{}` is empty, or has `=` or NUL in it", field));
  return key + "=";
}

double number_of(const Json& value, const std::string& field) {
  if (value.is_null()) return 0;
  if (!value.is<int64_t>() && !value.is<double>()) throw Failure(fmt::format("`{}` must be a number", field));
  return value.number();
}

std::string read_id(const Json& body) {
  const Json& given = body["submission_id"].is_null() ? body["job_id"] : body["submission_id"];
  if (given.is_null()) return "raysubmit_" + wire::to_hex(wire::random_token().bits.data(), 8);
  const std::string& id = text_of(given, "submission_id");
  // Ray's client puts it in an address as it is.
  const auto is_unfit = [](unsigned char c) {
    return c < ' ' || std::string_view("/\\?#%\x7f").find(c) != std::string_view::npos;
  };
  if (id.empty() || id.size() > max_id_bytes || id == "." || id == ".." ||
      std::ranges::any_of(id, is_unfit)) {
    throw Failure(
        fmt::format("`submission_id` must have 1 to {} bytes, and no control character or any of / \\ ? # %",
                    max_id_bytes));
  }
  return id;
}

std::string shortened(const std::string& line) {
  if (line.size() <= max_name_bytes) return line;
  size_t end = max_name_bytes;
  while ((line[end] & 0xc0) == 0x80) --end;
  return line.substr(0, end) + "...";
}

void add_resources(std::vector<std::string>& argv, const Json& body) {
  const auto add = [&](const char* flag, const std::string& start, const Json& value,
                       const std::string& field) {
    const Amount amount = to_amount(number_of(value, field), "`" + field + "`");
    if (amount != 0) argv.insert(argv.end(), {flag, fmt::format("{}{}", start, to_units(amount))});
  };
  add("--cpus", "", body["entrypoint_num_cpus"], "entrypoint_num_cpus");
  add("--gpus", "", body["entrypoint_num_gpus"], "entrypoint_num_gpus");
  for (const auto& [name, amount] : members_of(body["entrypoint_resources"], "entrypoint_resources"))
    add("--resource", start_of_pair(name, "entrypoint_resources"), amount, "entrypoint_resources." + name);
  const Json& memory = body["entrypoint_memory"];
  if (!memory.is_null() && (!memory.is<int64_t>() || memory.integer() < 0))
    throw Failure("`entrypoint_memory` must be a whole number of bytes");
  if (!memory.is_null() && memory.integer() > 0)
    argv.insert(argv.end(), {"--memory", std::to_string(memory.integer())});
}

void add_labels(std::vector<std::string>& argv, const Json& body) {
  const std::string field = "entrypoint_label_selector";
  for (const auto& [key, wanted] : members_of(body[field], field)) {
    const std::string& value = text_of(wanted, std::string(field).append(".").append(key));
    if (value.starts_with('!') || value.starts_with("in("))
      throw Failure(
          fmt::format("rt matches labels only for equality, so `{}` cannot have `{}`", field, value));
    argv.insert(argv.end(), {"--label", start_of_pair(key, field) + value});
  }
}

std::string package_of(const std::string& uri) {
  std::string name = uri.substr(std::min(uri.size(), package_scheme.size()));
  if (!uri.starts_with(package_scheme) || !Packages::is_valid_name(name))
    throw Failure("`working_dir` must be a folder or a zip that the client has uploaded, as gcs://NAME.zip");
  return name;
}

/// Gives what may be stored of it.
Json read_runtime_env(const Json& given, Submission& submission) {
  Json kept = Json::object();
  for (const auto& [key, value] : members_of(given, "runtime_env")) {
    if (value.is_null() || key == "excludes" || key == "config" || key.starts_with('_')) continue;
    if (key == "working_dir") {
      submission.package = package_of(text_of(value, key));
      kept.set(key, value);
    } else if (key == "env_vars") {
      Json names = Json::object();
      for (const auto& [name, text] : members_of(value, key)) {
        submission.variables.push_back(start_of_pair(name, key) + text_of(text, "env_vars." + name));
        names.set(name, "<not stored>");
      }
      kept.set(key, std::move(names));
    } else {
      throw Failure(
          fmt::format("rt does not support `{}` in `runtime_env`, only `working_dir` and `env_vars`", key));
    }
  }
  return kept;
}

}  // namespace

Submission read_submission(std::string_view body) {
  const Json given = Json::parse(body);
  if (!given.is<Json::Object>()) throw Failure("the body must be a JSON object");
  const std::string& line = text_of(given["entrypoint"], "entrypoint");
  if (trim(line).empty()) throw Failure("`entrypoint` is empty");
  Submission submission{.id = read_id(given), .name = shortened(line), .argv = {"entrypoint", line}};
  add_resources(submission.argv, given);
  add_labels(submission.argv, given);
  Json metadata = Json::object();
  for (const auto& [key, value] : members_of(given["metadata"], "metadata"))
    metadata.set(key, text_of(value, "metadata." + key));
  submission.details = Json::object()
                           .set("entrypoint", line)
                           .set("metadata", std::move(metadata))
                           .set("holds_resources", submission.argv.size() > 2)
                           .set("runtime_env", read_runtime_env(given["runtime_env"], submission));
  return submission;
}

}  // namespace rt::dashboard
