#pragma once

#include <deque>
#include <map>
#include <memory>

#include "task.hpp"

namespace rt::node {

/// Actors that start together. A lone actor is a gang of one, and so is one that must be placed again.
struct Gang {
  /// Null where a member has ended.
  std::vector<Actor*> members;
  /// Set from when all have arrived and have their names until the bundles are held.
  Task* request = nullptr;
  uint32_t size = 1;
  uint32_t unnamed = 0;
  /// Why it did not start, for members that arrive after it failed.
  Fault failure;
};

/// What an actor, or each member of a group, asks for.
struct Wish {
  Bundle bundle;
  Labels labels;
  bool spread = false;
  uint32_t reserved_bundle = 0;
};

struct Actor {
  enum class Role : uint8_t {
    /// This node owns it. It runs here, or on a `host` if that is set.
    owned,
    /// It runs here for its owner.
    hosted,
    /// Another node owns it, and this one calls it.
    proxy,
  };
  enum class Phase : uint8_t { pending, granted, constructing, awaiting_group, alive, dead };
  /// The outcome of a call, which its caller may not see until the owner has the state that it left.
  struct Unconfirmed {
    uint64_t save = 0;
    Task::Guest guest;
    Object* result = nullptr;
    Stint stint;
  };

  Object* handle = nullptr;
  Role role = Role::owned;
  Phase phase = Phase::pending;
  /// Not to be used once the actor is dead. A proxy has neither.
  Job* job = nullptr;
  Function* type = nullptr;
  std::string name;
  Wish wish;

  ipc::ActorSetup setup;
  /// Its group's, on the owner. A lone actor has none.
  std::shared_ptr<ipc::Roll> roll;
  bool keeps_arguments = false;
  int32_t restarts_left = 0;
  uint32_t restarts = 0;
  int32_t call_retries = 0;
  Duration call_timeout{};
  /// What it last saved, and the number of that save on its present host.
  Object* saved = nullptr;
  uint64_t saves = 0;

  /// Null once all its members have been constructed.
  std::shared_ptr<Gang> gang;
  Task* constructor = nullptr;
  Worker* worker = nullptr;
  /// For each caller whose first call lacks an argument, that call and those behind it.
  std::map<uint64_t, Line> held_back;
  Line ready;
  Fault death;
  bool has_failed_to_start = false;

  /// The handle that takes its calls on another node. Held, unless it is this actor's own.
  Object* host = nullptr;
  size_t forwarded_calls = 0;
  /// A proxy has asked where the actor is.
  bool is_asking = false;
  /// The host that a proxy found gone, which its owner may not know yet.
  ObjectId stale_host;

  /// The other end of a hosting, and the owner's number for it: 0 if there is none.
  Owner partner;
  uint64_t hosting = 0;
  /// The id by which its owner knows a hosted actor.
  ObjectId public_id;
  /// Of a hosted actor: it waits with its resources until the rest of its group have theirs.
  bool is_gated = false;
  std::optional<Grant> grant;
  /// It ended here without having begun, or to go on elsewhere, so calls to it are refused and not failed.
  bool has_moved = false;
  uint64_t confirmed_saves = 0;
  std::deque<Unconfirmed> unconfirmed;
};

/// Bundles that are held together: here, or as parts on several nodes, each a reservation of one bundle.
struct Reservation {
  std::vector<Bundle> bundles;
  Strategy strategy = Strategy::pack;
  Labels labels;
  /// One for each bundle, if they are held here.
  std::vector<Grant> grants;
  std::vector<Supply> supplies;
  /// Otherwise one for each bundle, and null where it lacks a place. Held, unless it is this reservation's
  /// handle.
  std::vector<Object*> parts;

  Task* request = nullptr;
  /// The present round of asking nodes: its number, whom it asked for which bundle, and the parts granted so
  /// far.
  uint64_t round = 0;
  std::map<uint32_t, Owner> asked;
  std::map<uint32_t, Object*> offered;

  bool is_part = false;
  /// As for an actor's proxy.
  bool is_asking = false;
  ObjectId stale_part;
  Fault failure;
};

}  // namespace rt::node
