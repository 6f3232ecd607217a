#include "service/working_dir.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <set>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace rt::service {
namespace {

/// The last two characters before the line's end are the format's version.
constexpr std::string_view archive_header = "rtdir01\n";
constexpr mode_t permission_bits = 0777;

enum class Kind : uint16_t { folder, file, link };

/// What precedes an entry's path and content. A folder comes before what is in it.
struct Entry {
  Kind kind;
  uint16_t mode;
  uint32_t path_bytes;
  uint64_t content_bytes;
};
static_assert(sizeof(Entry) == 16 && std::endian::native == std::endian::little);

class Packer {
 public:
  explicit Packer(std::string root) : root_(std::move(root)) {}

  std::string pack() && {
    add_children("");
    return std::move(archive_);
  }

 private:
  void add_children(const std::string& prefix) {
    std::set<std::string> names;
    std::error_code error;
    std::filesystem::directory_iterator child(root_ + "/" + prefix, error);
    for (; child != std::filesystem::directory_iterator(); child.increment(error))
      names.insert(child->path().filename());
    if (error) throw Failure(fmt::format("cannot read the folder {}/{}: {}", root_, prefix, error.message()));
    names.erase(".git");
    for (const std::string& name : names) add(prefix + name);
  }

  void add(const std::string& name) {
    const std::string path = root_ + "/" + name;
    struct stat info {};
    if (::lstat(path.c_str(), &info) != 0) fail_with_errno("cannot read " + path);
    if (S_ISDIR(info.st_mode)) {
      append(Kind::folder, info.st_mode, name, "");
      add_children(name + "/");
    } else if (S_ISREG(info.st_mode)) {
      expect_room(name, info.st_size);
      append(Kind::file, info.st_mode, name, read_file(path));
    } else if (S_ISLNK(info.st_mode)) {
      std::error_code error;
      append(Kind::link, 0, name, std::filesystem::read_symlink(path, error).native());
      if (error) throw Failure(fmt::format("cannot read the link {}: {}", path, error.message()));
    }
  }

  void expect_room(const std::string& name, uint64_t content_bytes) const {
    const bool fits = archive_.size() + sizeof(Entry) + name.size() + content_bytes <= max_archive_bytes;
    if (fits && entries_ < max_archive_entries) return;
    throw Failure(fmt::format(
        "the working folder {} passes the limit of {} at {}\n  move large data out of it", root_,
        fits ? fmt::format("{} files", max_archive_entries) : format_bytes(max_archive_bytes), name));
  }

  void append(Kind kind, mode_t mode, const std::string& name, std::string_view content) {
    expect_room(name, content.size());
    ++entries_;
    const Entry entry{kind, static_cast<uint16_t>(mode & permission_bits), static_cast<uint32_t>(name.size()),
                      content.size()};
    archive_.append(reinterpret_cast<const char*>(&entry), sizeof entry).append(name).append(content);
  }

  std::string root_;
  std::string archive_{archive_header};
  size_t entries_ = 0;
};

[[noreturn]] void fail_as_damaged() { throw Failure("the archive of the working folder is damaged"); }

std::string_view take(std::string_view& rest, uint64_t size) {
  if (size > rest.size()) fail_as_damaged();
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

/// Only a plain name in a folder that this archive made is safe: any other way could lead through a link.
bool is_inside(std::string_view name, const std::set<std::string, std::less<>>& folders) {
  const size_t leaf_start = name.rfind('/') + 1;
  const std::string_view leaf = name.substr(leaf_start);
  return folders.contains(name.substr(0, leaf_start)) && !leaf.empty() && leaf != "." && leaf != ".." &&
         leaf.find('\0') == std::string_view::npos;
}

/// Each call fails if the name is taken, so none follows a link.
bool create(const Entry& entry, const std::string& path, std::string_view content) {
  const mode_t mode = entry.mode & permission_bits;
  switch (entry.kind) {
    // The owner keeps full rights to a folder, or it could be neither filled nor removed.
    case Kind::folder: return ::mkdir(path.c_str(), 0700) == 0 && ::chmod(path.c_str(), mode | 0700) == 0;
    case Kind::link: return ::symlink(std::string(content).c_str(), path.c_str()) == 0;
    case Kind::file: {
      const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
      return file && write_all(file.get(), content) && ::fchmod(file.get(), mode) == 0;
    }
  }
  fail_as_damaged();
}

}  // namespace

std::string pack_folder(const std::string& path) { return Packer(path).pack(); }

void unpack_folder(std::string_view archive, const std::string& path) {
  if (!archive.starts_with(archive_header))
    throw Failure("the archive of the working folder is not one that this release of rt can read");
  archive.remove_prefix(archive_header.size());
  if (::mkdir(path.c_str(), 0700) != 0) fail_with_errno("cannot make " + path);
  std::set<std::string, std::less<>> folders{""};
  for (size_t entries = 0; !archive.empty(); ++entries) {
    Entry entry{};
    std::memcpy(&entry, take(archive, sizeof entry).data(), sizeof entry);
    const std::string name(take(archive, entry.path_bytes));
    if (entries == max_archive_entries || !is_inside(name, folders)) fail_as_damaged();
    const std::string target = fmt::format("{}/{}", path, name);
    if (!create(entry, target, take(archive, entry.content_bytes))) fail_with_errno("cannot write " + target);
    if (entry.kind == Kind::folder) folders.insert(name + "/");
  }
}

}  // namespace rt::service
