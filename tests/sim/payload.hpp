/// Every value, argument list and saved state of the simulated programs.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "base/bytes.hpp"
#include "base/ids.hpp"

namespace rt::sim {

struct Payload {
  /// The same in every attempt, and known beforehand.
  uint64_t answer = 0;
  /// Differs between attempts, which shows whose result was accepted.
  uint64_t nonce = 0;
  /// For an actor: how many calls its state has taken in.
  uint64_t count = 0;
  Owner made_on;
  /// For arguments: the task or actor that they belong to.
  ObjectId subject;
  std::vector<ObjectId> refs;
  auto fields() { return std::tie(answer, nonce, count, made_on, subject, refs); }
};

/// Adds `padding` bytes of noise and a checksum, so that any damage in transit or in the arena shows.
std::string encode(const Payload& payload, size_t padding);
/// Throws a Violation that names `id` if the bytes are not what `encode` made.
Payload decode(Bytes bytes, ObjectId id);

}  // namespace rt::sim
