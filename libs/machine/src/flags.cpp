// The two flags that take lists. Each is read in its short form and in the JSON that Ray's users know.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "base/failure.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "machine/resources.hpp"

namespace rt::machine {
namespace {

constexpr size_t max_entries = 256;

Labels split_pairs(std::string_view text) {
  Labels pairs;
  if (text.starts_with('{')) {
    const Json object = Json::parse(text);
    for (const auto& [key, value] : object.members()) {
      pairs.emplace_back(key, value.is<std::string>() ? value.text() : value.dump());
    }
    return pairs;
  }
  for (const std::string& entry : split(text, ',')) {
    const size_t equals = entry.find('=');
    if (equals == std::string::npos) throw Failure(fmt::format("`{}` has no `=`", entry));
    pairs.emplace_back(trim(entry.substr(0, equals)), trim(entry.substr(equals + 1)));
  }
  return pairs;
}

bool is_plain(const std::string& word) {
  return word.size() <= limits::name_bytes &&
         std::ranges::none_of(word, [](unsigned char letter) { return letter < ' ' || letter == ','; });
}

Labels read_pairs(std::string_view text, std::string_view flag, std::string_view example) {
  try {
    std::map<std::string, std::string> sorted;
    for (const auto& [name, value] : split_pairs(trim(text))) {
      if (name.empty()) throw Failure("a name is empty");
      if (!is_plain(name) || !is_plain(value) || name.find('=') != std::string::npos || name[0] == '{') {
        throw Failure("names and values must be short, with no comma or control character");
      }
      if (!sorted.emplace(name, value).second) throw Failure(fmt::format("`{}` comes twice", name));
    }
    if (sorted.size() > max_entries) throw Failure(fmt::format("it has more than {} entries", max_entries));
    return {sorted.begin(), sorted.end()};
  } catch (const Failure& failure) {
    throw Failure(
        fmt::format("cannot read {}: {}\n  write it as in `{} {}`", flag, failure.what(), flag, example));
  }
}

}  // namespace

Labels parse_labels(std::string_view text) { return read_pairs(text, "--labels", "zone=a,rack=7"); }

std::vector<CustomAmount> parse_resources(std::string_view text) {
  constexpr std::array<std::string_view, 3> built_in{"CPU", "GPU", "memory"};
  std::vector<CustomAmount> custom;
  for (const auto& [name, value] : read_pairs(text, "--resources", "disk=2,licence=1")) {
    if (std::ranges::count(built_in, name) > 0) {
      throw Failure(
          fmt::format("--resources names `{}`, which is built in\n  see --num-cpus and --num-gpus", name));
    }
    const std::string what = fmt::format("`{}` in --resources", name);
    double units = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), units);
    if (error != std::errc() || *end != '\0')
      throw Failure(fmt::format("{} is `{}`, not a number", what, value));
    custom.push_back({name, to_amount(units, what)});
  }
  return custom;
}

}  // namespace rt::machine
