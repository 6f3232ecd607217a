#include "ray/unzip.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <set>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "service/terminal_text.hpp"
#include "service/working_dir.hpp"

namespace rt::dashboard {
namespace {

constexpr size_t max_depth = 100;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  Archive archive(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr,
                  zip_discard);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (!archive) zip_source_free(source);
  // libzip takes no bytes at all for an archive with no entries.
  if (!archive || bytes.empty())
    throw Failure("the package is not a zip: " + (archive ? "it is empty" : cause));
  return archive;
}

/// It makes no link, so a path of plain names cannot lead out of the root.
class Unpacker {
 public:
  Unpacker(zip_t* archive, std::string root) : archive_(archive), root_(std::move(root)) {}

  void unpack(zip_uint64_t index) {
    const char* name = zip_get_name(archive_, index, 0);
    name_ = name != nullptr ? name : "";
    const mode_t mode = mode_of(index);
    if (S_ISLNK(mode)) refuse("is a symbolic link");
    const std::vector<std::string> parts = plain_parts();
    const bool is_folder = name_.ends_with('/');
    std::string path = root_;
    for (size_t i = 0; i < parts.size(); ++i) {
      path += "/" + parts[i];
      if (is_folder || i + 1 < parts.size()) make_folder(path);
    }
    if (!is_folder) write_file(index, path, (mode & 0777) == 0 ? 0644 : mode & 0777);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw Failure(fmt::format("the package is refused, since `{}` {}", service::printable(name_), reason));
  }
  [[noreturn]] void refuse_with_errno() const {
    refuse(errno == EEXIST ? "clashes with another entry"
                           : std::string("cannot be written: ") + std::strerror(errno));
  }

  mode_t mode_of(zip_uint64_t index) const {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(archive_, index, 0, &system, &attributes);
    return system == ZIP_OPSYS_UNIX ? attributes >> 16 : 0;
  }

  std::vector<std::string> plain_parts() const {
    std::vector<std::string> parts = split(name_, '/');
    if (name_.starts_with('/') || std::ranges::count(parts, "..") > 0) refuse("would be outside its folder");
    std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
    if (parts.size() > max_depth) refuse(fmt::format("is more than {} folders deep", max_depth));
    return parts;
  }

  void count(size_t entries, uint64_t bytes) {
    entries_ += entries;
    bytes_ += bytes;
    if (entries_ > service::max_archive_entries)
      refuse(fmt::format("takes it past {} files and folders", service::max_archive_entries));
    if (bytes_ > service::max_archive_bytes)
      refuse("takes it past " + format_bytes(service::max_archive_bytes) + " when unpacked");
  }

  void make_folder(const std::string& path) {
    if (!folders_.insert(path).second) return;
    count(1, path.size() - root_.size());
    if (::mkdir(path.c_str(), 0755) != 0) refuse_with_errno();
  }

  void write_file(zip_uint64_t index, const std::string& path, mode_t mode) {
    count(1, path.size() - root_.size());
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen_index(archive_, index, 0),
                                                                   zip_fclose);
    if (!entry) refuse(std::string("cannot be read: ") + zip_strerror(archive_));
    const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file || ::fchmod(file.get(), mode | S_IRUSR) != 0) refuse_with_errno();
    while (const zip_int64_t size = zip_fread(entry.get(), buffer_.data(), buffer_.size())) {
      if (size < 0) refuse(std::string("cannot be read: ") + zip_file_strerror(entry.get()));
      count(0, size);
      if (!write_all(file.get(), {buffer_.data(), static_cast<size_t>(size)})) refuse_with_errno();
    }
  }

  zip_t* archive_;
  std::string root_;
  /// The entry at hand.
  std::string name_;
  std::set<std::string> folders_;
  size_t entries_ = 0;
  uint64_t bytes_ = 0;
  std::array<char, 64 * limits::kib> buffer_{};
};

}  // namespace

void unzip(std::string_view zip, const std::string& path) {
  const Archive archive = open_archive(zip);
  if (::mkdir(path.c_str(), 0700) != 0) fail_with_errno("cannot make " + path);
  Unpacker unpacker(archive.get(), path);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) unpacker.unpack(i);
}

}  // namespace rt::dashboard
