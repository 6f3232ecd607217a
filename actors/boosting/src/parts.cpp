#include "parts.hpp"

#include <algorithm>

namespace rt::boosting {
namespace {

using Blob = std::span<const std::byte>;

Outcome<std::optional<table::Opening>> open_part(const File& file, const table::CsvOptions& csv) {
  return outcome_of([&] { return table::read_opening(file.path, csv, file.name); });
}

Outcome<ReadFile> read_part(const File& file, const table::PartOptions& options) {
  return outcome_of([&] {
    const std::optional<table::Table> table = table::read_part(file.path, options, file.name);
    return table ? ReadFile{file, rt::put(table->blob), impression_of(table->view()), table->notices}
                 : ReadFile{};
  });
}

Outcome<std::string> sample_part(Blob table, const table::Agreement& agreement, size_t total_rows) {
  return outcome_of([&] { return sample_disputed(table::TableView(table), agreement, total_rows); });
}

Outcome<learn::Survey> survey_part(Blob table, const table::Reading& reading,
                                   const learn::DatasetOptions& options) {
  return outcome_of([&] { return learn::survey_part(table::TableView(table), reading, options); });
}

Outcome<EncodedFile> encode_part(Blob table, const File& file, const learn::Schema& schema,
                                 learn::Labels labels) {
  return outcome_of([&] {
    const learn::Dataset data = apply_schema(
        schema, table::TableView(table), labels == learn::Labels::ignored ? labels : learn::Labels::of_part);
    return EncodedFile{{file.name, file.bytes, file.node, data.view().rows(), rt::put(data.blob)},
                       data.unknown_labels,
                       data.notices};
  });
}

/// It runs only if the part is there.
Outcome<bool> touch_part(Blob) { return {true}; }

std::set<std::string> lost_files(const Matrix& matrix, bool asks, const Sites& sites) {
  std::set<std::string> lost;
  std::vector<const Part*> asked;
  Steps<bool> answers(sites);
  for (const Part& part : matrix.parts) {
    if (!sites.has(part.node)) {
      lost.insert(part.file);
    } else if (asks) {
      asked.push_back(&part);
      answers.add(with({.cpus = 0, .node = part.node}).remote<touch_part>(part.blob));
    }
  }
  for (const Part* part : asked) {
    try {
      answers.next();
    } catch (const Loss&) {
      sites.check();
      lost.insert(part->file);
    }
  }
  return lost;
}

}  // namespace

std::optional<table::Opening> find_opening(const std::vector<File>& files, const table::CsvOptions& csv,
                                           const Sites& sites) {
  for (const File& file : files) {
    Steps<std::optional<table::Opening>> step(sites);
    step.add(sites.on(file.node).remote<open_part>(file, csv));
    if (auto opening = step.next()) return opening;
  }
  return {};
}

std::vector<ReadFile> read_files(const std::vector<File>& files, const Ref<table::PartOptions>& options,
                                 const Sites& sites) {
  Steps<ReadFile> steps(sites);
  for (const File& file : files) steps.add(sites.on(file.node).remote<read_part>(file, options));
  std::vector<ReadFile> read;
  while (steps.has_next()) {
    if (ReadFile file = steps.next(); file.table) read.push_back(std::move(file));
  }
  return read;
}

std::string sample_files(const std::vector<ReadFile>& files, const table::Agreement& agreement,
                         const Sites& sites) {
  size_t rows = 0;
  for (const ReadFile& read : files) rows += read.impression.rows;
  const Ref<table::Agreement> shared = rt::put(agreement);
  Steps<std::string> steps(sites);
  for (const ReadFile& read : files)
    steps.add(sites.on(read.file.node).remote<sample_part>(read.table, shared, rows));
  std::string samples;
  while (steps.has_next()) samples += steps.next();
  return samples;
}

learn::Survey survey_files(const std::vector<ReadFile>& files, const table::Reading& reading,
                           const learn::DatasetOptions& options, const Sites& sites) {
  const Ref<table::Reading> shared = rt::put(reading);
  Steps<learn::Survey> steps(sites);
  for (const ReadFile& read : files)
    steps.add(sites.on(read.file.node).remote<survey_part>(read.table, shared, options));
  learn::Survey survey;
  while (steps.has_next()) survey.add(steps.next());
  return survey;
}

std::vector<EncodedFile> encode_files(std::vector<ReadFile> files, const Matrix& matrix, const Sites& sites) {
  const Ref<learn::Schema> schema = rt::put(matrix.schema);
  Steps<EncodedFile> steps(sites);
  for (const ReadFile& read : files)
    steps.add(sites.on(read.file.node).remote<encode_part>(read.table, read.file, schema, matrix.labels));
  files.clear();  // Each table is now freed as soon as it is encoded.
  std::vector<EncodedFile> encoded;
  while (steps.has_next()) encoded.push_back(steps.next());
  return encoded;
}

void check_labelled(const Matrix& matrix) {
  if (matrix.labels == learn::Labels::ignored)
    throw InvalidArgument(name_of(matrix.search) +
                          " was loaded without its labels; load it with Labels::required");
}

void restore(Matrix& matrix, bool asks) {
  const Sites sites;
  const std::set<std::string> lost = lost_files(matrix, asks, sites);
  if (lost.empty()) return;
  const std::vector<File> files = find_files(matrix.search, sites, &lost);
  std::map<std::string, Part> found;
  for (const EncodedFile& file : encode_files(read_files(files, matrix.reading, sites), matrix, sites))
    found.emplace(file.part.file, file.part);
  for (Part& part : matrix.parts) {
    if (!lost.contains(part.file)) continue;
    const auto again = found.find(part.file);
    if (again == found.end()) throw unreadable_since_loss(part.file, part.node);
    if (again->second.file_bytes != part.file_bytes || again->second.rows != part.rows)
      throw std::runtime_error(part.file + " was lost with node " + part.node +
                               ", and has changed since it was loaded; load the table again");
    part = again->second;
  }
}

}  // namespace rt::boosting
