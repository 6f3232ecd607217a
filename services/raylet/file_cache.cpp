#include "file_cache.hpp"

#include <unistd.h>

#include "staff.hpp"

namespace rt::raylet {

FileCache::Hold FileCache::hold(const std::string& hash, const char* suffix, std::string_view content) {
  // It becomes part of a path.
  if (hash.empty() || hash.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::make_shared<File>(File{.error = "its files have a malformed hash"});
  const std::string path = folder_ + "/" + hash + suffix;
  const auto [place, is_new] = files_.try_emplace(path);
  if (is_new) place->second = std::make_shared<File>(File{.path = path});
  Hold file = place->second;
  file->last_use = ++uses_;
  if (is_new && !content.empty()) write(file, content);
  if (is_new && content.empty()) {
    fetch_(hash, [this, file](std::string_view fetched, const std::string& error) {
      error.empty() ? write(file, fetched) : settle(file, error);
    });
  }
  return file;
}

void FileCache::write(const Hold& file, std::string_view content) {
  file->bytes = content.size();
  staff_.on_disk([path = file->path, copy = std::make_shared<const std::string>(
                                         content)] { replace_file(path, *copy, 0700, Durable::no); },
                 [this, file](const std::string& error) { settle(file, error); });
}

void FileCache::settle(const Hold& file, const std::string& error) {
  file->error = error;
  // The next job tries afresh.
  if (!error.empty()) files_.erase(file->path);
  for (const Then& then : std::exchange(file->waiting, {})) then(error);
}

void FileCache::when_written(const Hold& file, Then then) {
  file->error ? then(*file->error) : file->waiting.push_back(std::move(then));
}

void FileCache::trim() {
  std::map<uint64_t, std::string, std::greater<>> idle;
  for (const auto& [path, file] : files_) {
    if (file.use_count() == 1) idle.emplace(file->last_use, path);
  }
  uint64_t bytes = 0;
  size_t count = 0;
  for (const auto& [last_use, path] : idle) {
    bytes += files_.at(path)->bytes;
    if (++count <= max_idle_files && bytes <= max_idle_bytes) continue;
    files_.erase(path);
    staff_.on_disk([doomed = path] { ::unlink(doomed.c_str()); }, nullptr);
  }
}

}  // namespace rt::raylet
