#pragma once

#include <string>

#include "ipc/arena.hpp"
#include "ipc/messages.hpp"

namespace rt::raylet {

/// Objects on disk, one a file. Every call blocks, and throws a Failure that names the file and the cause.
/// The files are of no use to another raylet, so they have no header and are never synced.
class SpillFiles {
 public:
  /// Clears what an earlier raylet left. With `may_spill` it makes the folder, so that a bad one shows now.
  SpillFiles(std::string folder, bool may_spill, ipc::Arena& arena);
  ~SpillFiles();

  void spill(uint64_t file, ipc::Block block) const;
  void restore(uint64_t file, ipc::Block block) const;
  void remove(uint64_t file) const;

 private:
  std::string path_of(uint64_t file) const { return folder_ + "/" + std::to_string(file); }

  std::string folder_;
  ipc::Arena& arena_;
};

}  // namespace rt::raylet
