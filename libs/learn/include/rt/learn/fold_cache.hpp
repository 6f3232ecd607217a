#pragma once

#include <rt/learn/fit.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace rt::learn {

/// Finished folds on disk, from which an interrupted training resumes. A fold is found by a key, which must
/// hold everything that its result depends on.
class FoldCache {
 public:
  /// Another process has the folder open.
  struct InUse : Error {
    using Error::Error;
  };

  /// The folder for a model that will be saved at `destination`.
  static std::string folder_for(const std::string& destination);

  /// A short stand-in for `bytes`, for use in a key.
  static std::string digest(std::span<const std::byte> bytes);

  /// Makes the folder if need be, and keeps it to itself. Throws `InUse`, or another `Error`.
  explicit FoldCache(std::string folder);
  FoldCache(const FoldCache&) = delete;
  FoldCache& operator=(const FoldCache&) = delete;
  /// Removes the folder if it is empty.
  ~FoldCache();

  const std::string& folder() const { return folder_; }

  /// Nothing if the fold is absent or damaged. Its `fold` is left for the caller, who knows it, to fill in.
  /// Throws `Error` if it is in a newer format.
  std::optional<FoldResult> load(std::string_view key) const;

  /// Throws `Error` if it cannot be written.
  void store(std::string_view key, const FoldResult& result) const;

  /// Removes every fold and any half-saved model, and no other file.
  void clear() const;

 private:
  std::string folder_;
  int lock_ = -1;
};

}  // namespace rt::learn
