// A model is written to a hidden folder beside its destination, flushed, and then renamed into place, so a
// crash or a full disk leaves the old model or the new one.
#include "files.hpp"
#include "manifest.hpp"
#include "messages.hpp"

#include <rt/learn/fold_cache.hpp>
#include <rt/learn/s3.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace rt::learn {
namespace {

namespace fs = std::filesystem;
using namespace internal;

bool is_native_model(std::string_view name) { return name == "xgboost.json" || name == "lightgbm.txt"; }

/// A report that was put in the folder describes that model, and goes with it.
bool is_part_of_model(std::string_view name) {
  if (name == manifest_name || name == "report.html" || is_native_model(name)) return true;
  return name.starts_with("fold-") && name.ends_with(".bin") &&
         name.find_first_not_of("0123456789", 5) == name.size() - 4;
}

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
  const auto manifest = read_if_there(destination / manifest_name);
  if (manifest) refuse_newer_format(as_text(*manifest), folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(destination)) {
    const std::string name = entry.path().filename();
    if (manifest && entry.is_regular_file() && is_part_of_model(name)) continue;
    throw Error(cat({folder, " holds ", in_quotes(name),
                     ", which is not part of a model and would be lost; move it, or choose another folder"}));
  }
}

void write_folder(const Ensemble& model, const NativeModel& native, const fs::path& fresh) {
  fs::create_directory(fresh);
  if (!native.file.empty()) Descriptor(fresh / native.file, O_WRONLY | O_CREAT).flush(native.text);
  std::size_t index = 0;
  for (const Bag& bag : model.bags) {
    for (const FoldModel& fold : bag.folds)
      Descriptor(fresh / fold_file(index++), O_WRONLY | O_CREAT).flush(as_text(fold.bytes));
  }
  Descriptor(fresh / manifest_name, O_WRONLY | O_CREAT).flush(write_manifest(model));
  Descriptor(fresh, O_RDONLY).flush();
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
  if (is_s3_url(folder)) return check_s3_writable(folder);
  check_destination(destination_of(folder), folder);
} catch (const std::system_error& error) {
  throw cannot_save(folder, error);
}

void save_model(const BaggedModel& model, const std::string& folder) {
  save_model(
      Ensemble{model.schema, {{.name = model.learner, .learner = model.learner, .folds = model.folds}}},
      folder);
}

void save_model(const Ensemble& model, const std::string& folder) { save_model(model, {}, folder); }

void save_model(const Ensemble& model, const NativeModel& native, const std::string& folder) try {
  if (!native.file.empty() && !is_native_model(native.file))
    throw Error(cat({"a model's folder cannot hold ", in_quotes(native.file)}));
  if (!is_whole(model.bags) || model.schema.features.empty()) {
    throw Error("cannot save a model that has no folds, no weight or no features");
  }
  if (is_s3_url(folder)) {
    const Staging staging(fs::temp_directory_path());
    write_folder(model, native, staging / "new");
    return upload_folder(staging / "new", folder);
  }
  const fs::path destination = destination_of(folder);
  check_destination(destination, folder);
  fs::create_directories(destination.parent_path());
  // The staging folder is private to its owner, whereas one made inside it gets the usual permissions.
  // What a killed training leaves in its cache's folder is cleared by the next one.
  const fs::path cache = FoldCache::folder_for(destination);
  const Staging staging(fs::is_directory(fs::symlink_status(cache)) ? cache : destination.parent_path());
  const fs::path fresh = staging / "new";
  write_folder(model, native, fresh);
  move_into_place(fresh, destination, staging / "old");
  Descriptor(destination.parent_path(), O_RDONLY).flush();
} catch (const std::system_error& error) {
  throw cannot_save(folder, error);
}

}  // namespace rt::learn
