#include "reading.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "base/failure.hpp"
#include "base/files.hpp"

namespace rt::federated {
namespace {

constexpr float padding = 0;
constexpr float unknown = 1;

bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string shape_text(const std::vector<int64_t>& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : " by ") + std::to_string(size);
  return text;
}

/// A list of tokens or a map from each to its rank, which may be under the key `vocab`.
std::vector<std::string> tokens_in(const nlohmann::json& whole) {
  const nlohmann::json& json =
      whole.is_object() && whole.contains("vocab") && whole["vocab"].is_structured() ? whole["vocab"] : whole;
  std::multimap<double, std::string> ranked;
  for (const auto& item : json.items()) {
    if (json.is_array() ? !item.value().is_string() : !item.value().is_number())
      throw Failure("a vocabulary in JSON is a list of tokens, or a map from tokens to numbers");
    json.is_array() ? ranked.emplace(0, item.value().get<std::string>())
                    : ranked.emplace(item.value().get<double>(), item.key());
  }
  std::vector<std::string> tokens;
  tokens.reserve(ranked.size());
  for (const auto& [rank, token] : ranked) tokens.push_back(token);
  return tokens;
}

}  // namespace

size_t Rows::width() const {
  return std::max<size_t>(1, std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()));
}

Rows select(const Rows& rows, std::span<const uint32_t> chosen) {
  const auto take = [&](const auto& all, size_t width) {
    std::decay_t<decltype(all)> some;
    if (all.empty()) return some;
    some.reserve(chosen.size() * width);
    for (const uint32_t row : chosen)
      some.insert(some.end(), all.begin() + row * width, all.begin() + (row + 1) * width);
    return some;
  };
  return {rows.shape, take(rows.numbers, rows.width()), take(rows.bytes, rows.width()), take(rows.labels, 1),
          take(rows.owners, 1)};
}

Vocabulary::Vocabulary(const std::string& path) {
  std::string text = read_small_file(path, max_file_bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) throw Failure("it is not UTF-8 text");
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (json.is_structured()) {
    for (const std::string& token : tokens_in(json)) add(token);
  } else {
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    // A count may follow the token, and a line of one space is that letter.
    for (std::string line, token; std::getline(lines, line); token.clear())
      add(std::istringstream(line) >> token ? token : line.substr(0, line.size() == 1 ? 1 : 0));
  }
  if (numbers_.empty()) throw Failure("it has no token");
}

void Vocabulary::add(const std::string& token) {
  if (token.empty()) return;
  numbers_.emplace(token, size());
  has_only_letters_ &= std::all_of(token.begin() + 1, token.end(), continues_letter);
}

float Vocabulary::number_of(std::string token) const {
  const auto is_mark = [](unsigned char letter) { return std::ispunct(letter) != 0; };
  auto found = numbers_.find(token);
  if (found == numbers_.end()) {
    std::ranges::transform(token, token.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    found = numbers_.find(token);
  }
  if (found == numbers_.end()) {
    token.erase(std::find_if_not(token.rbegin(), token.rend(), is_mark).base(), token.end());
    found = numbers_.find(std::string(std::ranges::find_if_not(token, is_mark), token.end()));
  }
  return found != numbers_.end() ? static_cast<float>(found->second) : unknown;
}

void Vocabulary::append(std::string_view text, int64_t count, std::vector<float>& numbers) const {
  const size_t end = numbers.size() + count;
  while (!text.empty() && numbers.size() < end) {
    const size_t size = has_only_letters_
                            ? std::find_if_not(text.begin() + 1, text.end(), continues_letter) - text.begin()
                            : std::min(text.find_first_of(" \t\r\n"), text.size());
    if (size > 0) numbers.push_back(number_of(std::string(text.substr(0, size))));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  numbers.resize(end, padding);
}

int32_t LabelBook::of(double number) {
  if (const auto found = of_number_.find(number); found != of_number_.end() && !std::isnan(number))
    return found->second;
  if (number != std::floor(number) || std::abs(number) > 1e15)
    throw Failure("it has the label " + std::to_string(number) +
                  ", and a label must be a class: a whole number or a text");
  return of_number_[number] = of(std::to_string(static_cast<int64_t>(number)));
}

int32_t LabelBook::of(const std::string& text) {
  const auto [entry, is_new] = of_text_.try_emplace(text, names_.size());
  if (is_new) names_.push_back(text);
  if (names_.size() > max_classes) throw Failure("it has over " + std::to_string(max_classes) + " labels");
  return entry->second;
}

void LabelBook::finish(Data& data) const {
  // A sample of a data set may lack some of its classes, but years or codes are names.
  const auto is_class = [&](const std::string& name) {
    return !name.empty() && name.size() <= 4 && std::atoi(name.c_str()) < 100 + 4 * std::ssize(names_) &&
           std::to_string(std::atoi(name.c_str())) == name && name[0] != '-';
  };
  const bool are_numbers = std::ranges::all_of(names_, is_class);
  std::vector<int32_t> class_of(names_.size());
  for (const auto& [name, number] : of_text_) {
    class_of[number] = are_numbers ? std::stoi(name) : static_cast<int32_t>(data.class_names.size());
    if (!are_numbers) data.class_names.push_back(name);
    data.classes = std::max<int64_t>(data.classes, class_of[number] + 1);
  }
  for (Rows* rows : {&data.train, &data.validation, &data.test, &data.server}) {
    for (int32_t& label : rows->labels) label = class_of[label];
  }
}

uint32_t UserRows::index_of(const std::string& user) {
  const auto [entry, is_new] = indices_.try_emplace(user, users_.size());
  if (is_new) users_.push_back({user});
  return entry->second;
}

void UserRows::note_sample(const std::string& user, const std::vector<int64_t>& shape) {
  if (rows_.owners.empty()) rows_.shape = shape;
  if (shape != rows_.shape)
    throw Failure("user `" + user + "` has a sample of " + shape_text(shape) +
                  " numbers, where the first had " + shape_text(rows_.shape));
  ++users_[rows_.owners.emplace_back(index_of(user))].samples;
}

void UserRows::add_sample(const std::string& user, const std::vector<int64_t>& shape,
                          std::span<const float> numbers) {
  if (reading_.vocabulary)
    throw Failure("user `" + user + "` has a sample of numbers, where the model takes text");
  if (numbers.empty() || !std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); }))
    throw Failure("user `" + user + "` has a sample that is empty, or not finite");
  note_sample(user, shape);
  rows_.numbers.insert(rows_.numbers.end(), numbers.begin(), numbers.end());
}

void UserRows::add_sample(const std::string& user, std::string_view text) {
  if (!reading_.vocabulary)
    throw Failure("user `" + user +
                  "` has a sample of text, which needs a GRU or an LSTM, and a vocabulary file");
  note_sample(user, {reading_.sources.max_tokens});
  reading_.vocabulary->append(text, reading_.sources.max_tokens, rows_.numbers);
}

Rows UserRows::finish() && {
  if (rows_.owners.empty())
    throw Failure("it has no sample; they belong in `user_data`, under each user's `x`");
  const bool has_labels = !reading_.vocabulary ||
                          std::ranges::any_of(users_, [](const User& user) { return !user.labels.empty(); });
  // Clients are numbered by name, so that the order in which a file has them changes nothing.
  std::vector<std::vector<uint32_t>> rows_of(users_.size());
  for (uint32_t row = 0; row < rows_.owners.size(); ++row) rows_of[rows_.owners[row]].push_back(row);
  std::vector<uint32_t> order;
  std::vector<uint32_t> owners;
  std::vector<int32_t> labels;
  for (const auto& [name, index] : indices_) {
    const User& user = users_[index];
    if (has_labels && user.labels.size() != user.samples)
      throw Failure("user `" + user.name + "` has " + std::to_string(user.samples) + " samples and " +
                    std::to_string(user.labels.size()) + " labels");
    order.insert(order.end(), rows_of[index].begin(), rows_of[index].end());
    owners.resize(order.size(), owners.empty() ? 0 : owners.back() + 1);
    labels.insert(labels.end(), user.labels.begin(), user.labels.end());
  }
  if (!std::ranges::is_sorted(order)) rows_ = select(rows_, order);
  rows_.owners = std::move(owners);
  rows_.labels = std::move(labels);
  return std::move(rows_);
}

}  // namespace rt::federated
