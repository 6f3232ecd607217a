#pragma once

#include <cstdlib>
#include <string>

#include "base/failure.hpp"
#include "service/home.hpp"

namespace rt::service {

/// A new folder in TMPDIR, of mode 0700, that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() : ScratchFolder("rt-") {}
  explicit ScratchFolder(const std::string& prefix) : path_(parent() + "/" + prefix + "XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) fail_with_errno("cannot make a temporary folder in " + parent());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(path_); }

  static std::string parent() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace rt::service
