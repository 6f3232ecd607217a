/// The control store's rows in RocksDB. docs/storage.md gives the format.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "control/records.hpp"

namespace rocksdb {
class DB;
class Env;
}  // namespace rocksdb

namespace rt::journal {

/// Raised when an older release would misread the journal.
inline constexpr uint32_t format_version = 1;

/// Every call may block, and throws a Failure that names the folder.
class Journal {
 public:
  /// Opens the journal in `folder`, or begins one. One of a newer format is refused, and left untouched.
  static Journal on_disk(const std::string& folder);
  /// A journal that ends with the process, for a private cluster.
  static Journal in_memory();

  Journal(Journal&& other) noexcept;
  ~Journal();

  control::Stored load() const;
  /// All of the changes or none survive a crash. When it returns, all do: a group costs one sync.
  void commit(const control::Changes& changes);
  std::optional<std::string> library(const std::string& hash) const;

 private:
  Journal(std::string folder, std::unique_ptr<rocksdb::Env> memory);

  std::string folder_;
  std::unique_ptr<rocksdb::Env> memory_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace rt::journal
