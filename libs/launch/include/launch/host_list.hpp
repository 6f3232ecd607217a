/// Lists of hosts, as horovodrun and mpirun take them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rt::launch {

inline constexpr size_t max_hosts = 1024;
inline constexpr uint32_t max_slots = 4096;
inline constexpr size_t max_host_list_bytes = 1 << 20;

struct Host {
  /// As ssh takes it, perhaps with a user in front.
  std::string login;
  /// How many ranks it may have. 0 if the list does not say.
  uint32_t slots = 0;

  /// The login without its user. It is also the name of the host's node.
  std::string name() const { return login.substr(login.rfind('@') + 1); }
  bool operator==(const Host&) const = default;
};

/// Reads `a:2,b:2`. A host that comes twice has the sum of its slots. Throws a Failure that names the entry.
std::vector<Host> parse_hosts(std::string_view text);

/// Reads lines of `a slots=2`, `a:2` or `a`, with comments after `#`. There may be none. A Failure names the
/// `source` and the line.
std::vector<Host> parse_host_lines(std::string_view text, const std::string& source);

/// As `parse_host_lines`, but a file with no host is a Failure too.
std::vector<Host> read_hostfile(const std::string& path);

}  // namespace rt::launch
