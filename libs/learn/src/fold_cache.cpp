// A fold's file is a line with the format's version, then fields that each have their length in front, then
// a checksum. It is not flushed to the disk: one that a power cut tears fails its checksum, and is trained
// again.
#include "files.hpp"
#include "manifest.hpp"
#include "messages.hpp"

#include <rt/learn/fold_cache.hpp>
#include <rt/learn/s3.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <utility>

namespace rt::learn {
namespace {

namespace fs = std::filesystem;
using namespace internal;

constexpr std::string_view format_key = "rt-fold ";
constexpr std::string_view first_line = "rt-fold 1\n";
constexpr std::string_view extension = ".fold";

/// The numbers of a result.
struct Figures {
  double seconds = 0;
  std::uint64_t outputs = 0;
  std::int32_t rounds = 0;
  std::int32_t was_cut_short = 0;
};

template <class Items>
void add_field(std::string& file, const Items& items) {
  const std::string_view bytes = as_text(std::as_bytes(std::span(items)));
  const std::uint64_t size = bytes.size();
  file.append(reinterpret_cast<const char*>(&size), sizeof size).append(bytes);
}

/// Takes the next field off `rest`. False if there is no whole one.
template <class Items>
bool take_field(std::string_view& rest, Items& items) {
  std::uint64_t size = 0;
  if (rest.size() < sizeof size) return false;
  std::memcpy(&size, rest.data(), sizeof size);
  rest.remove_prefix(sizeof size);
  if (size > rest.size() || size % sizeof items[0] != 0) return false;
  items.resize(size / sizeof items[0]);
  if (size > 0) std::memcpy(items.data(), rest.data(), size);
  rest.remove_prefix(size);
  return true;
}

std::optional<FoldResult> parse(std::string_view fields, std::string_view key) {
  FoldResult result;
  std::string stored_key;
  std::vector<Figures> figures;
  if (!take_field(fields, stored_key) || stored_key != key || !take_field(fields, figures) ||
      figures.size() != 1 || !take_field(fields, result.model) ||
      !take_field(fields, result.predictions.values) || !take_field(fields, result.test_predictions.values))
    return std::nullopt;
  for (std::string notice; take_field(fields, notice);) result.notices.push_back(notice);
  result.predictions.outputs = result.test_predictions.outputs = figures[0].outputs;
  result.seconds = figures[0].seconds;
  result.rounds = figures[0].rounds;
  result.was_cut_short = figures[0].was_cut_short != 0;
  return result;
}

std::string file_of(const std::string& folder, std::string_view key) {
  return cat({folder, "/", checksum(key), extension});
}

}  // namespace

std::string FoldCache::folder_for(const std::string& destination) {
  if (is_s3_url(destination)) return cat({"rt-model-", checksum(destination), ".unfinished"});
  const fs::path path = fs::absolute(destination).lexically_normal();
  return (path.has_filename() ? path : path.parent_path()).string() + ".unfinished";
}

std::string FoldCache::digest(std::span<const std::byte> bytes) { return checksum(as_text(bytes)); }

FoldCache::FoldCache(std::string folder) : folder_(std::move(folder)) {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw Error(cat({"cannot make ", folder_, ": ", std::strerror(errno)}));
  // Some network file systems cannot lock a folder at all, and training need not fail for that.
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw InUse(cat({"another training is using ", folder_, "; wait for it, or save this model elsewhere"}));
}

FoldCache::~FoldCache() {
  rmdir(folder_.c_str());
  close(lock_);
}

std::optional<FoldResult> FoldCache::load(std::string_view key) const {
  const std::string path = file_of(folder_, key);
  const std::optional<std::vector<std::byte>> bytes = read_if_there(path);
  if (!bytes) return std::nullopt;
  const std::string_view file = as_text(*bytes);
  std::uint64_t version = 0;
  if (file.starts_with(format_key))
    std::from_chars(file.data() + format_key.size(), file.data() + file.size(), version);
  if (version > 1) throw Error(cat({path, " was written by a newer rt; use that, or remove ", folder_}));

  const std::string_view body = file.substr(0, file.size() - std::min(file.size(), checksum("").size()));
  if (!body.starts_with(first_line) || file.substr(body.size()) != checksum(body)) return std::nullopt;
  return parse(body.substr(first_line.size()), key);
}

void FoldCache::store(std::string_view key, const FoldResult& result) const try {
  constexpr std::size_t room_for_the_rest = 4096;
  std::string file(first_line);
  file.reserve(result.model.size() + std::span(result.predictions.values).size_bytes() +
               std::span(result.test_predictions.values).size_bytes() + room_for_the_rest);
  add_field(file, key);
  add_field(file, std::vector<Figures>{{result.seconds, result.predictions.outputs, result.rounds,
                                        result.was_cut_short ? 1 : 0}});
  add_field(file, result.model);
  add_field(file, result.predictions.values);
  add_field(file, result.test_predictions.values);
  for (const std::string& notice : result.notices) add_field(file, notice);
  const Descriptor out(file_of(folder_, key), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  out.write(file);
  out.write(checksum(file));
} catch (const std::system_error& error) {
  unlink(file_of(folder_, key).c_str());
  throw Error(cat({"cannot write to ", folder_, ": ", error.code().message()}));
}

void FoldCache::clear() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    const fs::path& path = entry.path();
    if (path.extension() == extension && path.stem().string().size() == checksum("").size())
      fs::remove(path, ignored);
    if (path.filename().string().starts_with(Staging::prefix)) fs::remove_all(path, ignored);
  }
}

}  // namespace rt::learn
