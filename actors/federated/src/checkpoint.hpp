/// A simulation's folder. docs/federated.md gives the format.
#pragma once

#include "base/files.hpp"
#include "state.hpp"

namespace rt::federated {

struct Checkpoint {
  /// Of all that the rounds so far depend on.
  std::string identity;
  State state{};
  std::vector<Round> rounds{};
};

std::string identity_of(const Data& data, const Settings& settings, const Options& options);

std::string to_bytes(const Checkpoint& checkpoint);
/// Throws a Failure if it is damaged, or of a newer release.
Checkpoint checkpoint_from(std::string_view bytes);

class Folder {
 public:
  /// Makes it, and keeps it to this process. With no path, nothing is read or written.
  explicit Folder(std::string path);

  /// One with no rounds if the run is to start afresh. A checkpoint that is not used is set aside, and not
  /// overwritten.
  Checkpoint open(const std::string& identity, int64_t rounds, std::optional<bool> resume,
                  const std::function<void(const std::string&)>& notify) const;
  void save(const Checkpoint& checkpoint) const;
  void save(const Result& result, const std::vector<std::string>& class_names) const;

 private:
  std::string path_;
  Fd lock_;
};

}  // namespace rt::federated
