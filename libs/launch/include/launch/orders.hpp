/// What a launcher asks of `rt-agent`, over the standard streams of a login.
///
/// A message is one line, of `mark` and then its bytes in hexadecimal, since a login may print other things
/// too. Both ends are of one release. The agent speaks first, with a Hello, and then answers each order in
/// turn.
#pragma once

#include <optional>
#include <tuple>
#include <variant>

#include "network/probe.hpp"

namespace rt::launch {

inline constexpr std::string_view mark = "rt-agent:";

/// What `rt-agent --release` prints. Agents of one release can work together.
std::string release();

std::string to_line(std::string_view bytes);
std::string from_line(std::string_view after_mark);

struct Hello {
  std::string host_key;
  /// Where its rt is installed.
  std::string prefix;
  auto fields() { return std::tie(host_key, prefix); }
};

/// Listens on the ports, of which 0 is any, until the node starts.
struct Listen {
  std::vector<uint16_t> ports;
  /// Those that set each port.
  std::vector<std::string> flags;
  /// From --network-interface.
  std::vector<std::string> interfaces;
  auto fields() { return std::tie(ports, flags, interfaces); }
};
struct Listening {
  network::Presence presence;
  std::vector<uint16_t> ports;
  std::string greeting;
  auto fields() { return std::tie(presence, ports, greeting); }
};

struct Probe {
  std::vector<network::Target> targets;
  Duration timeout{};
  auto fields() { return std::tie(targets, timeout); }
};

/// The node ends with the agent, and the agent with its input or its node, until it is told to Keep.
struct Start {
  /// As `service::to_arguments` writes them. A temporary node gets a new home in TMPDIR, and a home that is
  /// not absolute is put in `hosts` below the user's own RT_HOME there.
  std::vector<std::string> settings;
  /// The content of its file.
  std::string token;
  /// What the settings leave open is taken from Slurm's grant to the agent's step.
  bool is_under_slurm = false;
  auto fields() { return std::tie(settings, token, is_under_slurm); }
};
struct Started {
  std::string home;
  uint16_t head_port = 0;
  uint16_t node_port = 0;
  auto fields() { return std::tie(home, head_port, node_port); }
};

/// The node is to outlive the launcher. Under Slurm so does the agent, since its step holds the node.
struct Keep {
  auto fields() { return std::tie(); }
};

/// Stops the node of a home that Start has made, and removes the home. A head's history stays.
struct Remove {
  std::string home;
  auto fields() { return std::tie(home); }
};

/// Answered with the date, in microseconds.
struct ReadClock {
  auto fields() { return std::tie(); }
};

struct Examine {
  auto fields() { return std::tie(); }
};
/// What `rt doctor` judges. A limit of -1 is none.
struct Facts {
  /// Why rt's services cannot run, or why there is no memory to share; or nothing.
  std::string services_error;
  std::string shared_memory_error;
  int64_t dev_shm_bytes = 0;
  int64_t open_files = 0;
  int64_t processes = 0;
  int64_t locked_bytes = 0;
  bool has_infiniband = false;
  /// On the PCI bus, whether or not a driver serves them.
  uint32_t nvidia_cards = 0;
  /// As CUDA counts: 12040 for 12.4. 0 if there is no driver.
  int32_t cuda_version = 0;
  std::string cuda_error;
  uint32_t gpus = 0;
  /// As NCCL counts: 22105 for 2.21.5. 0 if there is none.
  int32_t nccl_version = 0;
  auto fields() {
    return std::tie(services_error, shared_memory_error, dev_shm_bytes, open_files, processes, locked_bytes,
                    has_infiniband, nvidia_cards, cuda_version, cuda_error, gpus, nccl_version);
  }
};

using Order = std::variant<Listen, Probe, Start, Keep, Remove, ReadClock, Examine>;

struct Done {
  auto fields() { return std::tie(); }
};
struct Refusal {
  std::string message;
  auto fields() { return std::tie(message); }
};
using Reply =
    std::variant<Done, Refusal, Hello, Listening, std::vector<network::Reach>, Started, int64_t, Facts>;

}  // namespace rt::launch
