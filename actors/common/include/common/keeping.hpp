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

/// Makes the folder, and holds it for as long as the result lives. Throws `if_taken` if another run has it.
inline Fd claim_folder(const std::string& path, const std::string& if_taken) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure("cannot make the folder " + path + ": " + error.message());
  if (::access(path.c_str(), W_OK) != 0) fail_with_errno("cannot write in " + path);
  Fd lock = Fd::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot open " + path);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw Failure(if_taken);
  return lock;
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
