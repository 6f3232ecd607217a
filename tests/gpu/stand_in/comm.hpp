/// The stand-in for libnccl.so.2. Ranks pass their bytes as files, which works across network namespaces.
///
/// A rank whose STAND_IN_FAULT is `error` gets an asynchronous error from its next operation, with `die` it
/// is killed there, and with `die joining` it is killed as it joins. No other rank is told.
#pragma once

#include <nccl.h>

#include <vector>

#include "machine.hpp"

/// No communicator is ever freed, so that a call on one that has ended is caught.
struct ncclComm {
  /// The start of its files' paths.
  std::string prefix;
  int rank = 0;
  int size = 0;
  CUcontext context = nullptr;

  ncclResult_t state = ncclInProgress;
  /// What goes on while the state is ncclInProgress. It gives the next state.
  std::function<ncclResult_t()> background;
  bool is_finalized = false;
  bool has_ended = false;

  size_t collectives = 0;
  /// By peer.
  std::vector<size_t> sent, received;

  void post(const std::string& name, std::string_view content) const;
  bool has(const std::string& name) const;
  std::string read(const std::string& name) const;
  void remove(const std::string& name) const;
  /// Whether every rank has posted `name` followed by its rank.
  bool all_have(const std::string& name) const;
};

namespace stand_in {

/// Requires that a call may be made on it now.
void require_ready(ncclComm_t comm);

/// Reduces `count` elements of `other` into `total`, rounding to their type.
void reduce_into(std::byte* total, const char* other, size_t count, ncclDataType_t type, ncclRedOp_t op);
size_t width_of(ncclDataType_t type);

}  // namespace stand_in
