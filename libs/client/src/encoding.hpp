#pragma once

#include <rt/abi.h>

#include <vector>

#include "ipc/messages.hpp"
#include "session.hpp"

namespace rt::client {

/// A job's value or arguments, written once to where they will travel from: the stack, the heap or the arena.
/// Make and destroy it outside the session's lock, since it runs the job's code and may wait for room.
class Encoded : rt_sink {
 public:
  /// What the bytes are, which decides what happens when the store is nearly full.
  enum class Role : uint8_t {
    /// Waits for room, or fails.
    put,
    /// May overdraw the store a little, since tasks are how it gets emptied.
    arguments,
    /// Never waits if it is small: the work is already done.
    result,
  };

  Encoded(Session& session, rt_source source, Role role);
  Encoded(const Encoded&) = delete;
  /// Gives back a block that was never sent.
  ~Encoded();

  /// For a message, which then owns the block.
  ipc::Value take_value();
  ipc::Ids contained() const { return contained_; }

  /// For a Submit or a Spawn. Arguments in the arena first become an object, which lives as long as this
  /// does.
  ipc::Arguments take_arguments(Lock& lock);

  static Encoded& of(rt_sink* sink) { return *static_cast<Encoded*>(sink); }
  void contain(rt_ref* ref);
  void depend(const rt_ref* ref);

 private:
  void run(rt_source source, std::byte* target, size_t room);
  std::byte* allocate(size_t bytes);
  void abandon();

  Session& session_;
  std::optional<ipc::Block> block_;
  std::vector<std::byte> heap_;
  std::vector<ObjectId> contained_;
  std::vector<ObjectId> dependencies_;
  /// A Codec may write a ref that it then lets go of.
  std::vector<OwnedRef> held_;
  alignas(16) std::byte local_[1024];
};

}  // namespace rt::client
