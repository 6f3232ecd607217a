/// Samples, and whose they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <rt/table/csv.hpp>
#include <string>
#include <vector>

namespace rt::federated {

struct Rows {
  /// Of one sample.
  std::vector<int64_t> shape{};
  /// One sample after another: `numbers`, or `bytes` that stand for 0 to 1. Text is its tokens' numbers.
  std::vector<float> numbers{};
  std::vector<uint8_t> bytes{};
  /// Each sample's class. Empty for text whose next token is to be predicted.
  std::vector<int32_t> labels{};
  /// Each sample's client, from 0. Only the training rows need them.
  std::vector<uint32_t> owners{};

  size_t width() const;
  size_t size() const { return (numbers.size() + bytes.size()) / width(); }
};

struct Data {
  Rows train{};
  /// Each may be empty. `server` is for replay.
  Rows validation{};
  Rows test{};
  Rows server{};
  int64_t classes = 0;
  /// 0 unless the samples are text.
  int64_t vocabulary = 0;
  /// The label of each class, if those are not the numbers from 0.
  std::vector<std::string> class_names{};
  /// What the user should be told.
  std::vector<std::string> notices{};
};

/// For samples whose file does not say whose they are.
struct Split {
  uint32_t clients = 1000;
  /// Unset, each client gets as many samples, at random. Otherwise each class is dealt by shares that are
  /// drawn from a Dirichlet distribution; the lower this is, the fewer classes a client has.
  std::optional<double> alpha{};
  /// Of a CSV file: the column whose values are the clients.
  std::string column{};
  uint64_t seed = 0;
};

/// A path is a file of LEAF's or FLUTE's JSON, FLUTE's HDF5, IDX images, or CSV; or a folder of JSON files.
struct Sources {
  /// It may also be a folder with training and test data: MNIST's four files, or LEAF's `train` and `test`.
  std::string train{};
  std::string validation{};
  std::string test{};
  std::string server{};
  /// Of a CSV file. The default is its last column.
  std::string label{};
  Split split{};
  /// For text: a token a line, or JSON. If all tokens are single characters, so is the text read.
  std::string vocabulary{};
  int64_t max_tokens = 100;
  /// With no test data, this share of the training rows is held out as that.
  double holdout = 0.1;
  /// Likewise, if validation data is needed.
  bool needs_validation = false;
  table::CsvOptions csv{};
};

/// Throws a `std::runtime_error` that names the file and what is wrong with it.
Data load(const Sources& sources);

/// Sets `rows.owners`. No client is left without a sample.
void split(Rows& rows, const Split& how);

}  // namespace rt::federated
