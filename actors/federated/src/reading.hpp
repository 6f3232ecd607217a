/// What the readers of data files share. They throw a Failure that does not name the file.
#pragma once

#include <map>
#include <rt/federated/data.hpp>
#include <rt/learn/dataset.hpp>
#include <span>
#include <unordered_map>

namespace rt::federated {

Rows select(const Rows& rows, std::span<const uint32_t> chosen);

/// Turns text into the numbers of its tokens.
class Vocabulary {
 public:
  static constexpr size_t max_file_bytes = 64 << 20;

  explicit Vocabulary(const std::string& path);

  int64_t size() const { return std::ssize(numbers_) + 2; }
  /// Adds `count` numbers: those of the first tokens, and then padding. A word that is unknown is tried in
  /// lower case, and then without the punctuation around it.
  void append(std::string_view text, int64_t count, std::vector<float>& numbers) const;

 private:
  void add(const std::string& token);
  float number_of(std::string token) const;

  std::unordered_map<std::string, int32_t> numbers_;
  bool has_only_letters_ = true;
};

/// Gives each label a number as it comes. Once all files are read, `finish` turns those into classes.
class LabelBook {
 public:
  static constexpr size_t max_classes = 100'000;

  int32_t of(double number);
  int32_t of(const std::string& text);
  void finish(Data& data) const;

 private:
  std::map<double, int32_t> of_number_;
  std::map<std::string, int32_t> of_text_;
  std::vector<std::string> names_;
};

/// How a CSV file's columns become numbers. The training file settles it.
struct TableEncoding {
  learn::Schema schema;
  std::vector<std::pair<float, float>> mean_and_scale;
};

/// What lasts from one file to the next.
struct Reading {
  const Sources& sources;
  std::optional<Vocabulary> vocabulary{};
  LabelBook labels{};
  std::optional<TableEncoding> table{};
  std::vector<std::string> notices{};
};

/// Gathers samples user by user.
class UserRows {
 public:
  explicit UserRows(Reading& reading) : reading_(reading) {}

  void add_sample(const std::string& user, const std::vector<int64_t>& shape, std::span<const float> numbers);
  void add_sample(const std::string& user, std::string_view text);
  /// They belong to the user's samples in order, and may come before those.
  template <class Label>
  void add_label(const std::string& user, const Label& label) {
    users_[index_of(user)].labels.push_back(reading_.labels.of(label));
  }
  Rows finish() &&;

 private:
  struct User {
    std::string name;
    std::vector<int32_t> labels{};
    size_t samples = 0;
  };
  uint32_t index_of(const std::string& user);
  void note_sample(const std::string& user, const std::vector<int64_t>& shape);

  Reading& reading_;
  Rows rows_;
  std::vector<User> users_;
  std::map<std::string, uint32_t> indices_;
};

void read_json(const std::string& path, UserRows& rows);
/// `path` is the images' file. The labels' has `labels-idx1` in place of `images-idx3`.
Rows read_idx(const std::string& path, Reading& reading);
Rows read_csv(const std::string& path, Reading& reading);

}  // namespace rt::federated
