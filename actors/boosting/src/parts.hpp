/// The steps that turn files into parts. Each runs on the node of its file, and leaves the rows there.
#pragma once

#include <rt/learn/survey.hpp>

#include "files.hpp"
#include "notices.hpp"

namespace rt::boosting {

/// A file that has been read, and has rows.
struct ReadFile {
  File file;
  /// For `table::TableView`.
  Ref<std::vector<std::byte>> table{};
  table::Impression impression{};
  std::vector<std::string> notices{};
};

/// That of the first file that is not empty, if there is one.
std::optional<table::Opening> find_opening(const std::vector<File>& files, const table::CsvOptions& csv,
                                           const Sites& sites);

std::vector<ReadFile> read_files(const std::vector<File>& files, const Ref<table::PartOptions>& options,
                                 const Sites& sites);

std::string sample_files(const std::vector<ReadFile>& files, const table::Agreement& agreement,
                         const Sites& sites);

learn::Survey survey_files(const std::vector<ReadFile>& files, const table::Reading& reading,
                           const learn::DatasetOptions& options, const Sites& sites);

struct EncodedFile {
  Part part;
  size_t unknown_labels = 0;
  std::vector<std::string> notices{};
};

/// By the schema and the labels of `matrix`.
std::vector<EncodedFile> encode_files(std::vector<ReadFile> files, const Matrix& matrix, const Sites& sites);

/// Throws `InvalidArgument` if it was loaded without its labels.
void check_labelled(const Matrix& matrix);

/// Reads again, on other nodes, the parts whose node has gone. With `asks`, each node is also asked whether
/// it still has its parts, as one that has restarted does not.
void restore(Matrix& matrix, bool asks);

}  // namespace rt::boosting
