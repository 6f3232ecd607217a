// S3 replaces one object at a time. So each upload goes under a new random name, and one small object, the
// index, is written last and lists its files. docs/s3.md has the layout.
#include "../files.hpp"
#include "../manifest.hpp"
#include "../messages.hpp"
#include "../sealed_lines.hpp"
#include "bucket.hpp"

#include <rt/learn/s3.hpp>

#include <fcntl.h>

#include <algorithm>
#include <random>

namespace rt::learn {
namespace {

namespace fs = std::filesystem;
using internal::Checksum;
using internal::Line;
using s3::Bucket;

constexpr std::string_view index_name = "index.rt";
constexpr std::string_view format = "rt-s3-index";
constexpr std::uint64_t version = 1;
constexpr std::size_t max_index_bytes = std::size_t{16} << 20;

struct Index {
  struct File {
    std::string name;
    /// Empty where there is no index to give it.
    std::string checksum{};
  };

  /// Ends in a slash.
  std::string upload;
  std::vector<File> files{};
};

std::string random_name() {
  std::random_device random;
  return Checksum()
      .add(cat({std::to_string(random()), " ", std::to_string(random()), " ", std::to_string(random())}))
      .text();
}

/// Whether a name from the server stays inside the folder that it is joined to.
bool is_inner(const std::string& name) {
  const fs::path path(name);
  return !name.empty() && name.find('\0') == std::string::npos && path.is_relative() &&
         std::none_of(path.begin(), path.end(),
                      [](const fs::path& part) { return part == ".." || part == "."; });
}

std::string text_of(const Index& index) {
  std::vector<Line> lines{{"upload", index.upload}};
  for (const Index::File& file : index.files) lines.push_back({"file", cat({file.checksum, " ", file.name})});
  return internal::seal_lines(format, version, lines);
}

/// Throws if there is one that cannot be used, so that it is not overwritten either.
std::optional<Index> read_index(Bucket& bucket, const std::string& url) {
  const std::optional<std::string> text = bucket.get(index_name, max_index_bytes);
  if (!text) return {};
  const auto damaged = [&] {
    return Error(cat({index_name, " in ", url, " is damaged, or not rt's; remove it, or use another path"}));
  };
  const auto lines = internal::unseal_lines(*text, format, version, url);
  if (!lines || lines->empty() || lines->front().key != "upload") throw damaged();
  Index index{lines->front().value};
  if (!is_inner(index.upload) || !index.upload.ends_with('/')) throw damaged();
  for (const Line& line : std::span(*lines).subspan(1)) {
    const std::size_t space = line.value.find(' ');
    if (line.key != "file" || space == std::string::npos || !is_inner(line.value.substr(space + 1)))
      throw damaged();
    index.files.push_back({line.value.substr(space + 1), line.value.substr(0, space)});
  }
  return index;
}

/// What an upload would replace. Throws if that is a model in a newer format.
std::optional<Index> read_replaceable(Bucket& bucket, const std::string& url) {
  std::optional<Index> index = read_index(bucket, url);
  const std::string name = cat({index ? index->upload : "", internal::manifest_name});
  if (const auto manifest = bucket.get(name, s3::max_object_bytes))
    internal::refuse_newer_format(*manifest, url);
  return index;
}

/// What another program has copied there, if it is a model.
Index list_plain_copy(Bucket& bucket, const std::string& url) {
  Index index;
  for (const std::string& name : bucket.list()) {
    if (is_inner(name)) index.files.push_back({name});
  }
  if (std::ranges::count(index.files, internal::manifest_name, &Index::File::name) == 0)
    throw Error(cat({"there is no model in ", url, "; name what `rt train --out` wrote"}));
  return index;
}

/// What cannot be removed does no harm, since no index names it.
void remove_files(Bucket& bucket, const Index& index) {
  for (const Index::File& file : index.files) {
    if (!bucket.try_remove(index.upload + file.name)) return;
  }
}

void put_files(Bucket& bucket, const fs::path& folder, Index& index) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const auto bytes = internal::read_if_there(entry.path());
    if (!bytes) continue;
    const std::string name = entry.path().lexically_relative(folder).string();
    bucket.put(index.upload + name, internal::as_text(*bytes));
    index.files.push_back({name, Checksum().add(internal::as_text(*bytes)).text()});
  }
}

/// The name of the first file that is missing or not as it was stored, if there is one.
std::optional<std::string> get_files(Bucket& bucket, const Index& index, const fs::path& folder) {
  for (const Index::File& file : index.files) {
    const std::optional<std::string> bytes = bucket.get(index.upload + file.name, s3::max_object_bytes);
    if (!bytes || (!file.checksum.empty() && Checksum().add(*bytes).text() != file.checksum))
      return file.name;
    fs::create_directories((folder / file.name).parent_path());
    internal::Descriptor(folder / file.name, O_WRONLY | O_CREAT | O_TRUNC).write(*bytes);
  }
  return {};
}

}  // namespace

void check_s3_writable(const std::string& url) {
  Bucket bucket(url);
  read_replaceable(bucket, url);
  const std::string probe = "probe-" + random_name();
  bucket.put(probe, "");
  bucket.try_remove(probe);
}

void upload_folder(const std::string& folder, const std::string& url) {
  Bucket bucket(url);
  Index index{random_name() + "/"};
  std::optional<Index> old;
  try {
    put_files(bucket, folder, index);
    old = read_replaceable(bucket, url);
  } catch (const std::system_error& error) {
    remove_files(bucket, index);
    throw Error(cat({"cannot read ", folder, ": ", error.code().message()}));
  } catch (const Error&) {
    remove_files(bucket, index);
    throw;
  }
  // If this fails, the index may have been stored all the same, so its files stay.
  bucket.put(index_name, text_of(index));
  if (old) remove_files(bucket, *old);
}

void download_folder(const std::string& url, const std::string& folder) try {
  constexpr int max_tries = 20;
  Bucket bucket(url);
  if (!fs::is_empty(folder))
    throw Error(cat({"cannot fetch ", url, " into ", folder, ", which is not empty"}));
  std::optional<Index> index = read_index(bucket, url);
  if (!index) index = list_plain_copy(bucket, url);
  for (int tries = 1; const auto missing = get_files(bucket, *index, folder); ++tries) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) fs::remove_all(entry);
    // A writer removes the files that it has replaced, perhaps under this reader.
    const std::optional<Index> newer = read_index(bucket, url);
    if (!newer || newer->upload == index->upload) {
      throw Error(cat({"the model in ", url, " is damaged: ", in_quotes(*missing),
                       " is missing or not as it was stored; train again"}));
    }
    if (tries == max_tries)
      throw Error(cat({url, " is replaced faster than it can be read; try again later"}));
    index = newer;
  }
} catch (const std::system_error& error) {
  throw Error(cat({"cannot fetch ", url, " into ", folder, ": ", error.code().message()}));
}

}  // namespace rt::learn
