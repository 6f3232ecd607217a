#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

#include "base/ids.hpp"
#include "ipc/channel.hpp"
#include "ipc/shared_memory.hpp"

namespace rt::raylet {

/// One worker process, as the hot thread, the pool and the log pump all see it.
struct Process {
  Process()
      : memory(ipc::create_shared_memory("rt-channel", sizeof(ipc::Channel))),
        mapping(memory.get(), ipc::Mapping::Access::write) {}

  ipc::Channel& channel() const { return mapping.as<ipc::Channel>(); }

  /// Closed by the pool once the process has its own copy.
  Fd memory;
  ipc::Mapping mapping;
  /// Its place on the board. The copy in the channel is for the worker, which could overwrite it.
  uint32_t slot = 0;
  /// Written by the pool before any other thread hears of the start.
  pid_t pid = 0;
  /// 0 while the process is blank.
  std::atomic<WorkerId> worker{};
  std::atomic<JobId> job{};
  std::atomic<bool> is_driver = false;
};

using ProcessPtr = std::shared_ptr<Process>;

}  // namespace rt::raylet
