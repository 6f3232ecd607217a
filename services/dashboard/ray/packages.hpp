/// The working folders that Ray's clients upload, kept as rt's own archives until a job takes them.
///
/// They are only a cache: a client uploads again what is missing, and a job's copy is in the control store.
#pragma once

#include <kj/async.h>

#include <functional>
#include <memory>
#include <string>

#include "base/limits.hpp"
#include "service/home.hpp"

namespace rt::dashboard {

class Packages {
 public:
  /// Past either, the one that was used longest ago goes.
  static constexpr uint64_t max_stored_bytes = 2 * limits::gib;
  static constexpr size_t max_stored = 1000;

  explicit Packages(const service::Home& home);
  ~Packages();

  /// The methods below take no other name.
  static bool is_valid_name(const std::string& name);
  /// It counts as a use.
  bool has(const std::string& name) const;
  /// Gives what is wrong with the zip, or nothing. An earlier package of the name stays if something is.
  kj::Promise<std::string> put(const std::string& name, std::string zip);
  /// As `service::pack_folder` makes it, or empty if there is none.
  kj::Promise<std::string> archive(const std::string& name);

 private:
  struct Disk;
  kj::Promise<std::string> on_disk(std::function<std::string()> work);

  std::string folder_;
  /// Made at its first use, which most clusters never see.
  std::unique_ptr<Disk> disk_;
};

}  // namespace rt::dashboard
