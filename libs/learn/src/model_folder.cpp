// A model is written to a hidden folder beside its destination, flushed, and then renamed into place, so a
// crash or a full disk leaves the old model or the new one.
#include "manifest.hpp"
#include "messages.hpp"

#include <rt/table/error.hpp>
#include <table/read_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace rt::learn {
namespace {

namespace fs = std::filesystem;
using namespace internal;

std::string fold_file(std::size_t index) { return cat({"fold-", std::to_string(index + 1), ".bin"}); }

bool is_fold_file(std::string_view name) {
  return name.starts_with("fold-") && name.ends_with(".bin") &&
         name.find_first_not_of("0123456789", 5) == name.size() - 4;
}

std::string read_part(const fs::path& path) {
  try {
    return table::internal::read_file(path);
  } catch (const table::Error& error) {
    throw Error(error.what());
  }
}

void check_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// An open file or folder.
class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    check_call(fd_ >= 0);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(fd_); }

  /// Writes `bytes` and waits until they, or a folder's entries, are on the disk.
  void flush(std::string_view bytes = {}) const {
    while (!bytes.empty()) {
      const ssize_t written = write(fd_, bytes.data(), bytes.size());
      check_call(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
    check_call(fsync(fd_) == 0 || errno == EINVAL);
  }

 private:
  int fd_;
};

/// A hidden folder that goes away with whatever is left in it.
class Staging {
 public:
  explicit Staging(const fs::path& parent) : path_(parent / ".rt-saving-XXXXXX") {
    check_call(mkdtemp(path_.data()) != nullptr);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(std::string_view name) const { return fs::path(path_) / name; }

 private:
  std::string path_;
};

/// Follows links, so that a link to a model is kept and the model behind it replaced.
fs::path destination_of(const std::string& folder) {
  if (folder.empty()) throw Error("the model's folder has an empty name; give it one");
  const fs::path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

void check_destination(const fs::path& destination, const std::string& folder) {
  fs::path existing = destination.parent_path();
  while (!fs::exists(existing)) existing = existing.parent_path();
  check_call(access((existing / ".").c_str(), W_OK | X_OK) == 0);
  if (!fs::exists(destination)) return;
  if (!fs::is_directory(destination)) throw Error(cat({folder, " is a file; choose a folder for the model"}));
  const bool has_manifest = fs::exists(destination / manifest_name);
  if (has_manifest) refuse_newer_format(read_part(destination / manifest_name), folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(destination)) {
    const std::string name = entry.path().filename();
    if (has_manifest && entry.is_regular_file() && (name == manifest_name || is_fold_file(name))) continue;
    throw Error(cat({folder, " holds ", in_quotes(name),
                     ", which is not part of a model and would be lost; move it, or choose another folder"}));
  }
}

void move_into_place(const fs::path& fresh, const fs::path& destination, const fs::path& aside) {
  if (!fs::exists(destination)) return fs::rename(fresh, destination);
  if (renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0) return;
  check_call(errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP);
  // NFS cannot exchange two names, so there the folder is absent for a moment.
  fs::rename(destination, aside);
  std::error_code failure;
  fs::rename(fresh, destination, failure);
  if (!failure) return;
  fs::rename(aside, destination);
  throw std::system_error(failure);
}

Error cannot_save(const std::string& folder, const std::system_error& cause) {
  return Error{
      cat({"cannot save the model to ", folder, ": ", cause.code().message(), "; choose another folder"})};
}

}  // namespace

void check_can_save(const std::string& folder) try {
  check_destination(destination_of(folder), folder);
} catch (const std::system_error& error) {
  throw cannot_save(folder, error);
}

void save_model(const BaggedModel& model, const std::string& folder) try {
  if (model.folds.empty() || model.schema.features.empty()) {
    throw Error("cannot save a model that has no folds or no features; make it with make_bagged_model");
  }
  const fs::path destination = destination_of(folder);
  check_destination(destination, folder);
  fs::create_directories(destination.parent_path());
  // The staging folder is private to its owner, whereas one made inside it gets the usual permissions.
  const Staging staging(destination.parent_path());
  const fs::path fresh = staging / "new";
  fs::create_directory(fresh);
  for (std::size_t index = 0; index < model.folds.size(); ++index) {
    Descriptor(fresh / fold_file(index), O_WRONLY | O_CREAT).flush(bytes_of(model.folds[index]));
  }
  Descriptor(fresh / manifest_name, O_WRONLY | O_CREAT).flush(write_manifest(model));
  Descriptor(fresh, O_RDONLY).flush();
  move_into_place(fresh, destination, staging / "old");
  Descriptor(destination.parent_path(), O_RDONLY).flush();
} catch (const std::system_error& error) {
  throw cannot_save(folder, error);
}

BaggedModel load_model(const std::string& folder) {
  const auto is_absent = [&](std::string_view file) {
    return access((fs::path(folder) / file).c_str(), F_OK) != 0 && errno != EACCES;
  };
  if (is_absent(manifest_name)) {
    throw Error(cat({"there is no model in ", folder, ": it has no ", manifest_name,
                     "; pass the folder that training wrote"}));
  }
  Manifest manifest = parse_manifest(read_part(fs::path(folder) / manifest_name), folder);
  for (std::size_t index = 0; index < manifest.model.folds.size(); ++index) {
    const std::string file = fold_file(index);
    if (is_absent(file)) throw damaged(folder, file);
    const std::string text = read_part(fs::path(folder) / file);
    if (checksum(text) != manifest.fold_checksums[index]) throw damaged(folder, file);
    const auto bytes = std::as_bytes(std::span(text));
    manifest.model.folds[index].bytes.assign(bytes.begin(), bytes.end());
  }
  return std::move(manifest.model);
}

}  // namespace rt::learn
