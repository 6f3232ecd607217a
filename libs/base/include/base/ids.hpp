/// Identifiers that cannot be mistaken for one another.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace rt {

/// The control store numbers nodes and jobs from 1, and never uses a number twice.
enum class NodeId : uint32_t {};
enum class JobId : uint32_t {};

/// A process of one raylet. Its raylet numbers it from 1.
enum class WorkerId : uint32_t {};

template <class Id>
constexpr uint32_t number(Id id) {
  return static_cast<uint32_t>(id);
}

/// One life of a node. A restarted raylet has a new incarnation, which fences the ids of the old one.
struct Owner {
  NodeId node{};
  uint32_t incarnation = 0;
  auto operator<=>(const Owner&) const = default;
};

/// Names an object. A task shares the id of its result; an actor or a reservation, that of its handle.
struct ObjectId {
  Owner owner;
  uint64_t serial = 0;
  auto operator<=>(const ObjectId&) const = default;
  explicit operator bool() const { return serial != 0; }
};

/// Processes mint ids with no round trip, from blocks of serials that their raylet hands out.
inline constexpr uint64_t serials_per_block = uint64_t{1} << 32;

struct IdHash {
  static size_t mix(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15;
    return bits ^ (bits >> 32);
  }
  size_t operator()(const ObjectId& id) const {
    return mix(id.serial + (uint64_t{number(id.owner.node)} << 48));
  }
  size_t operator()(uint64_t key) const { return mix(key); }
  size_t operator()(WorkerId id) const { return mix(number(id)); }
};

}  // namespace rt
