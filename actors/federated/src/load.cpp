// Which reader a path needs, and putting the sets together.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>

#include "base/failure.hpp"
#include "chance.hpp"
#include "plugins.hpp"
#include "reading.hpp"

namespace rt::federated {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_in(const fs::path& folder,
                                  const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<std::string> files;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, none)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && entry.is_regular_file(none) && is_wanted(name))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// A folder's own training or test data, by any of these words; or nothing.
std::string find_set(const fs::path& folder, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (fs::is_directory(folder / word)) return folder / word;
    std::vector<std::string> files = files_in(folder, [&](const std::string& name) {
      return name.find(word) != std::string::npos && name.find("labels") == std::string::npos;
    });
    // A file and its compressed twin are one set.
    if (files.size() == 2 && files[1] == files[0] + ".gz") files.pop_back();
    if (files.size() == 1) return files[0];
  }
  return "";
}

void add_users(const std::string& path, UserRows& rows) {
  read_hdf5_users(path, [&](const std::string& user, const Array& samples, const Array& labels) {
    for (const float label : labels.numbers) rows.add_label(user, double{label});
    for (const std::string& label : labels.texts) rows.add_label(user, label);
    const std::vector<int64_t> shape = samples.shape.size() > 1
                                           ? std::vector(samples.shape.begin() + 1, samples.shape.end())
                                           : std::vector<int64_t>{1};
    const size_t width = Rows{shape}.width();
    for (size_t first = 0; first < samples.numbers.size(); first += width)
      rows.add_sample(user, shape, std::span(samples.numbers).subspan(first, width));
    // Of several fields, as a tweet has, the last is the text.
    for (size_t end = width; end <= samples.texts.size(); end += width)
      rows.add_sample(user, samples.texts[end - 1]);
  });
}

Rows read_by_content(const std::string& path, Reading& reading) {
  std::string head(256, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno("cannot open it");
  head.resize(file.read(head.data(), std::ssize(head)).gcount());
  const size_t first = head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  const bool is_json = path.ends_with(".json") || (first != std::string::npos && head[first] == '{');
  UserRows users(reading);
  if (is_json || head.starts_with("\x89HDF") || path.ends_with(".hdf5") || path.ends_with(".h5")) {
    is_json ? read_json(path, users) : add_users(path, users);
    return std::move(users).finish();
  }
  if (reading.vocabulary) throw Failure("text is read from JSON or HDF5, and this is neither");
  const bool is_idx = head.starts_with(std::string_view("\0\0", 2)) ||
                      (head.starts_with("\x1f\x8b") && path.find(".csv") == std::string::npos);
  return is_idx ? read_idx(path, reading) : read_csv(path, reading);
}

Rows read(const std::string& path, Reading& reading) {
  if (path.empty()) return {};
  std::string at = path;
  try {
    if (!fs::is_directory(path)) return read_by_content(path, reading);
    const std::vector<std::string> files =
        files_in(path, [](const std::string& name) { return name.ends_with(".json"); });
    if (files.empty())
      throw Failure("it has neither JSON files, nor a file or folder with `train` in its name");
    UserRows users(reading);
    for (const std::string& file : files) read_json(at = file, users);
    at = path;
    return std::move(users).finish();
  } catch (const std::runtime_error& error) {
    const std::string cause = error.what();
    throw Failure(cause.find(at) < cause.find(':') ? cause : "cannot read " + at + ": " + cause);
  }
}

/// No client gives up its last sample.
Rows hold_out(Rows& rows, double share, Chance chance) {
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  chance.shuffle(order);
  std::map<uint32_t, size_t> counts;
  for (const uint32_t owner : rows.owners) ++counts[owner];
  std::vector<uint32_t> held;
  std::vector<uint32_t> kept;
  for (const uint32_t row : order) {
    const bool goes = static_cast<double>(held.size() + 1) <= share * static_cast<double>(order.size()) &&
                      (rows.owners.empty() || counts[rows.owners[row]]-- > 1);
    (goes ? held : kept).push_back(row);
  }
  std::ranges::sort(kept);
  return select(std::exchange(rows, select(rows, kept)), held);
}

}  // namespace

Data load(const Sources& given) {
  Sources sources = given;
  if (const std::string train = fs::is_directory(given.train) ? find_set(given.train, {"train"}) : "";
      !train.empty()) {
    sources.train = train;
    if (sources.test.empty()) sources.test = find_set(given.train, {"t10k", "test"});
    if (sources.validation.empty()) sources.validation = find_set(given.train, {"val"});
  }
  Reading reading{sources};
  try {
    if (!sources.vocabulary.empty()) reading.vocabulary.emplace(sources.vocabulary);
  } catch (const Failure& failure) {
    throw Failure("cannot read the vocabulary " + sources.vocabulary + ": " + failure.what());
  }
  Data data{read(sources.train, reading), read(sources.validation, reading), read(sources.test, reading),
            read(sources.server, reading)};
  if (data.train.size() == 0) throw Failure("there is no training data");
  for (const auto& [rows, path] : {std::pair(&data.validation, sources.validation),
                                   {&data.test, sources.test},
                                   {&data.server, sources.server}}) {
    if (rows->size() > 0 &&
        (rows->width() != data.train.width() || rows->labels.empty() != data.train.labels.empty()))
      throw Failure("the samples of " + path + " are not like those of " + sources.train + ": they have " +
                    std::to_string(rows->width()) + " numbers and those " +
                    std::to_string(data.train.width()) + ", or only one has labels");
  }
  if (!sources.split.column.empty() && !reading.table)
    throw Failure("only a CSV file can be split by a column");
  reading.labels.finish(data);
  data.vocabulary = reading.vocabulary ? reading.vocabulary->size() : 0;
  data.notices = reading.notices;
  const auto fill = [&](Rows& rows, const char* name, uint64_t which) {
    if (rows.size() > 0 || sources.holdout <= 0) return;
    rows = hold_out(data.train, sources.holdout, Chance(sources.split.seed, For::holdout, which));
    data.notices.push_back("there is no " + std::string(name) + " data, so " + std::to_string(rows.size()) +
                           " of the training samples are held out as that");
  };
  fill(data.test, "test", 0);
  if (sources.needs_validation) fill(data.validation, "validation", 1);
  if (data.train.owners.empty()) {
    split(data.train, sources.split);
  } else if (sources.split.column.empty() &&
             (sources.split.alpha || sources.split.clients != Split().clients)) {
    data.notices.emplace_back("the data names its own clients, so --clients and --dirichlet are not used");
  }
  return data;
}

}  // namespace rt::federated
