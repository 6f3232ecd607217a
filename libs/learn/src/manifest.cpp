#include "manifest.hpp"

#include "messages.hpp"

#include <charconv>

namespace rt::learn::internal {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::string_view format_key = "rt-model";

void write_line(std::string& text, std::string_view key, std::string_view value) {
  text.append(key).append(" ");
  for (char c : value) text += c == '\n' ? "\\n" : c == '\\' ? "\\\\" : std::string_view(&c, 1);
  text += '\n';
}

std::string unescape(std::string_view text) {
  std::string value;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    if (escaped) ++i;
    value += escaped && text[i] == 'n' ? '\n' : text[i];
  }
  return value;
}

std::string checksum_line(std::string_view body) { return cat({"checksum ", checksum(body), "\n"}); }

void write_reading(std::string& text, const table::Reading& reading) {
  for (const std::string& word : reading.missing) write_line(text, "missing", word);
  if (reading.decimal) write_line(text, "decimal", {&*reading.decimal, 1});
  for (const table::ColumnReading& column : reading.columns) {
    const bool number = column.type == table::ColumnType::number;
    write_line(text, number ? "read-number" : column.verbatim ? "read-verbatim" : "read-text", column.name);
    if (column.decimal) write_line(text, "read-decimal", {&*column.decimal, 1});
  }
}

/// False if the line is none that `write_reading` writes.
bool read_reading(std::string_view key, const std::string& value, table::Reading& reading) {
  const bool is_mark = value == "." || value == ",";
  if (key == "missing") {
    reading.missing.push_back(value);
  } else if (key == "decimal" && is_mark) {
    reading.decimal = value[0];
  } else if (key == "read-number") {
    reading.columns.push_back({value});
  } else if (key == "read-text" || key == "read-verbatim") {
    reading.columns.push_back({value, table::ColumnType::text, key == "read-verbatim"});
  } else if (key == "read-decimal" && is_mark && !reading.columns.empty()) {
    reading.columns.back().decimal = value[0];
  } else {
    return false;
  }
  return true;
}

/// False if the line has no place here.
bool read_line(std::string_view key, std::string value, Manifest& manifest) {
  Schema& schema = manifest.model.schema;
  if (key == "learner") {
    manifest.model.learner = std::move(value);
  } else if (key == "label") {
    schema.label = std::move(value);
  } else if (key == "problem") {
    schema.problem = parse_problem(value);
  } else if (key == "class") {
    schema.classes.push_back(std::move(value));
  } else if (key == "column") {
    schema.columns.push_back(std::move(value));
  } else if (key == "number-feature" || key == "category-feature") {
    schema.features.push_back(
        {std::move(value), key == "number-feature" ? FeatureType::number : FeatureType::category});
  } else if (key == "category" && !schema.features.empty()) {
    schema.features.back().categories.push_back(std::move(value));
  } else if (key == "fold") {
    manifest.model.folds.push_back({std::move(value)});
  } else if (key == "fold-checksum") {
    manifest.fold_checksums.push_back(std::move(value));
  } else {
    return read_reading(key, value, schema.reading);
  }
  return true;
}

bool is_whole(const Manifest& manifest) {
  const Schema& schema = manifest.model.schema;
  const std::size_t classes = schema.classes.size();
  const bool classes_fit = schema.problem == Problem::regression ? classes == 0
                           : schema.problem == Problem::binary   ? classes == 2
                                                                 : classes >= 2;
  return classes_fit && !schema.features.empty() && !manifest.model.folds.empty() &&
         manifest.model.folds.size() == manifest.fold_checksums.size();
}

}  // namespace

std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

std::string write_manifest(const BaggedModel& model) {
  std::string text;
  write_line(text, format_key, std::to_string(format_version));
  write_line(text, "learner", model.learner);
  write_line(text, "label", model.schema.label);
  write_line(text, "problem", to_string(model.schema.problem));
  for (const std::string& name : model.schema.classes) write_line(text, "class", name);
  for (const std::string& name : model.schema.columns) write_line(text, "column", name);
  write_reading(text, model.schema.reading);
  for (const Feature& feature : model.schema.features) {
    write_line(text, feature.type == FeatureType::number ? "number-feature" : "category-feature",
               feature.name);
    for (const std::string& category : feature.categories) write_line(text, "category", category);
  }
  for (const FoldModel& fold : model.folds) {
    write_line(text, "fold", fold.name);
    write_line(text, "fold-checksum", checksum(bytes_of(fold)));
  }
  return text + checksum_line(text);
}

void refuse_newer_format(std::string_view text, std::string_view folder) {
  if (!text.starts_with(cat({format_key, " "}))) return;
  std::uint64_t version = 0;
  std::from_chars(text.data() + format_key.size() + 1, text.data() + text.size(), version);
  if (version <= format_version) return;
  throw Error(
      cat({folder, " holds a model in format ", std::to_string(version), ", and this rt knows formats up to ",
           std::to_string(format_version), "; use a newer rt, or another folder"}));
}

Manifest parse_manifest(std::string_view text, std::string_view folder) {
  refuse_newer_format(text, folder);
  const std::size_t body_bytes = text.size() - std::min(text.size(), checksum_line("").size());
  std::string_view body = text.substr(0, body_bytes);
  if (!body.starts_with(format_key) || !body.ends_with('\n') ||
      text.substr(body_bytes) != checksum_line(body)) {
    throw damaged(folder, manifest_name);
  }
  Manifest manifest;
  for (body.remove_prefix(body.find('\n') + 1); !body.empty(); body.remove_prefix(body.find('\n') + 1)) {
    const std::string_view line = body.substr(0, body.find('\n'));
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos ||
        !read_line(line.substr(0, space), unescape(line.substr(space + 1)), manifest)) {
      throw damaged(folder, manifest_name);
    }
  }
  if (!is_whole(manifest)) throw damaged(folder, manifest_name);
  return manifest;
}

Error damaged(std::string_view folder, std::string_view file) {
  return Error{cat({"the model in ", folder, " is damaged: ", file,
                    " is missing or not as it was saved; copy the folder again, or train again"})};
}

}  // namespace rt::learn::internal
