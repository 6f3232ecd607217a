#pragma once

#include <cstdlib>
#include <string>

#include "base/failure.hpp"
#include "service/home.hpp"

namespace rt::service {

/// A new folder in TMPDIR, of mode 0700, that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    const char* chosen = std::getenv("TMPDIR");
    const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    path_ = parent + "/rt-XXXXXX";
    if (::mkdtemp(path_.data()) == nullptr) fail_with_errno("cannot make a temporary folder in " + parent);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace rt::service
