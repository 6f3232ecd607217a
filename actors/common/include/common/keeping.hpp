/// The folder in which a run keeps what it resumes from. It needs `rt::plain`.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace rt::common {

inline void lock_or_throw(const Fd& file, const std::string& if_taken) {
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw Failure(if_taken);
}

/// Makes the folder, and holds it for as long as the result lives. Throws `if_taken` if another run has it.
inline Fd claim_folder(const std::string& path, const std::string& if_taken) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure("cannot make the folder " + path + ": " + error.message());
  if (std::filesystem::exists(path + "/model.rt", error))
    throw Failure(path + " holds a trained model\n  choose another folder");
  if (::access(path.c_str(), W_OK) != 0) fail_with_errno("cannot write in " + path);
  Fd folder = Fd::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot open " + path);
  lock_or_throw(folder, if_taken);
  return folder;
}

/// A file is whole, but this release must leave it alone.
struct NewerFormat : Failure {
  NewerFormat() : Failure("it is of a newer release of rt") {}
};

/// Each kept file starts with a line of JSON that has its `format`. This takes that line off `bytes`.
inline Json take_heading(std::string_view& bytes, int format) {
  const size_t end = bytes.find('\n');
  Json heading = Json::parse(bytes.substr(0, end));
  if (heading["format"].integer() > format) throw NewerFormat();
  if (heading["format"].integer() < 1 || end == std::string_view::npos) throw Failure("it is damaged");
  bytes.remove_prefix(end + 1);
  return heading;
}

}  // namespace rt::common
