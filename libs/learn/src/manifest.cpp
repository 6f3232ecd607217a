#include "manifest.hpp"

#include "files.hpp"
#include "messages.hpp"
#include "sealed_lines.hpp"

#include <algorithm>
#include <charconv>

namespace rt::learn::internal {
namespace {

constexpr std::string_view format = "rt-model";
constexpr std::uint64_t version = 1;
/// The schema's lines stand in the manifest, so a new version of theirs is a new one of the manifest.
constexpr std::string_view schema_format = "rt-schema";
constexpr std::uint64_t schema_version = 1;

std::optional<std::vector<Line>> lines_of(std::string_view text, std::string_view folder) {
  return unseal_lines(text, format, version, cat({"the model in ", folder}));
}

bool read_share(std::string_view text, double& share) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), share);
  return error == std::errc() && end == text.data() + text.size() && share >= 0 && share <= 1;
}

/// False if the line is none that `write_manifest` adds to the schema's.
bool read_line(const Line& line, Manifest& manifest) {
  const auto& [key, value] = line;
  std::vector<Bag>& bags = manifest.model.bags;
  if (key == "threshold") return read_share(value, manifest.model.threshold);
  if (key == "learner") {
    bags.push_back({.name = value, .learner = value});
    return true;
  }
  if (bags.empty()) return false;
  Bag& bag = bags.back();
  if (key == "bag-weight") return read_share(value, bag.weight);
  if (key == "bag-name") {
    bag.name = value;
  } else if (key == "stack" && (value == "feeds" || value == "tops")) {
    (value == "feeds" ? bag.feeds_stack : bag.is_stacked) = true;
  } else if (key == "fold") {
    bag.folds.push_back({value});
  } else if (key == "fold-checksum") {
    manifest.fold_checksums.push_back(value);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string fold_file(std::size_t index) { return cat({"fold-", std::to_string(index + 1), ".bin"}); }

std::string checksum(std::string_view bytes) { return Checksum().add(bytes).text(); }

bool is_whole(std::span<const Bag> bags) {
  const auto is_sound = [is_fed = std::ranges::any_of(bags, &Bag::feeds_stack)](const Bag& bag) {
    return !bag.folds.empty() && bag.weight >= 0 && bag.weight <= 1 &&
           (!bag.is_stacked || (is_fed && !bag.feeds_stack));
  };
  return std::ranges::all_of(bags, is_sound) &&
         std::ranges::any_of(bags, [](const Bag& bag) { return bag.weight > 0; });
}

std::string write_manifest(const Ensemble& model) {
  std::vector<Line> lines =
      unseal_lines(save_schema(model.schema), schema_format, schema_version, "the schema").value();
  if (model.threshold != even_threshold) lines.push_back({"threshold", number_text(model.threshold)});
  for (const Bag& bag : model.bags) {
    lines.push_back({"learner", bag.learner});
    if (bag.name != bag.learner) lines.push_back({"bag-name", bag.name});
    if (bag.weight != 1) lines.push_back({"bag-weight", number_text(bag.weight)});
    if (bag.feeds_stack || bag.is_stacked) lines.push_back({"stack", bag.is_stacked ? "tops" : "feeds"});
    for (const FoldModel& fold : bag.folds) {
      lines.push_back({"fold", fold.name});
      lines.push_back({"fold-checksum", checksum(as_text(fold.bytes))});
    }
  }
  return seal_lines(format, version, lines);
}

void refuse_newer_format(std::string_view text, std::string_view folder) { lines_of(text, folder); }

Manifest parse_manifest(std::string_view text, std::string_view folder) {
  const auto lines = lines_of(text, folder);
  if (!lines) throw damaged(folder, manifest_name);
  Manifest manifest;
  std::vector<Line> of_schema;
  for (const Line& line : *lines) {
    if (!read_line(line, manifest)) of_schema.push_back(line);
  }
  manifest.model.schema =
      load_schema(seal_lines(schema_format, schema_version, of_schema), cat({folder, "/", manifest_name}));
  std::size_t folds = 0;
  for (const Bag& bag : manifest.model.bags) folds += bag.folds.size();
  if (!is_whole(manifest.model.bags) || folds != manifest.fold_checksums.size())
    throw damaged(folder, manifest_name);
  return manifest;
}

Error damaged(std::string_view folder, std::string_view file) {
  return Error{cat({"the model in ", folder, " is damaged: ", file,
                    " is missing or not as it was saved; copy the folder again, or train again"})};
}

}  // namespace rt::learn::internal
