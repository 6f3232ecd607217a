/// What nodes write to each other. The courier delivers each letter once and in order, unless one end dies.
#pragma once

#include <variant>

#include "records/peer.hpp"

namespace rt::node::letter {

/// A sealed object, without the bytes of a large value.
struct Value {
  FaultKind fault = FaultKind::none;
  bool is_inherited = false;
  std::string data;
  std::vector<ObjectId> contained;
  ObjectId body;
  uint64_t size = 0;
  auto fields() { return std::tie(fault, is_inherited, data, contained, body, size); }
};

struct Argument {
  ObjectId id;
  std::optional<Value> value;
  auto fields() { return std::tie(id, value); }
};

/// What a function or a constructor needs in order to run.
struct Call {
  JobId job{};
  ipc::FunctionKey function = 0;
  Level level;
  std::string arguments;
  bool arguments_are_stored = false;
  std::vector<Argument> dependencies;
  std::vector<ObjectId> contained;
  Bundle bundle;
  Labels labels;
  /// The receiver's actor or reservation, if the call is to one or in one.
  ObjectId anchor;
  uint32_t reserved_bundle = 0;
  bool insists = false;
  auto fields() {
    return std::tie(job, function, level, arguments, arguments_are_stored, dependencies, contained, bundle,
                    labels, anchor, reserved_bundle, insists);
  }
};

// Holds. These three are acted on as they arrive, since other letters wait for them.

struct Borrow {
  ObjectId id;
  /// 0 if no answer is needed.
  uint64_t number = 0;
  auto fields() { return std::tie(id, number); }
};
struct Lent {
  ObjectId id;
  uint64_t number = 0;
  bool exists = false;
  auto fields() { return std::tie(id, number, exists); }
};
struct Return {
  ObjectId id;
  auto fields() { return std::tie(id); }
};

// Values.

struct Want {
  ObjectId id;
  /// A body that turned out to be lost.
  ObjectId stale_body;
  auto fields() { return std::tie(id, stale_body); }
};
struct Sealed {
  ObjectId id;
  Value value;
  auto fields() { return std::tie(id, value); }
};
/// Asks a body's owner whom to fetch it from.
struct Seek {
  ObjectId id;
  uint64_t transfer = 0;
  auto fields() { return std::tie(id, transfer); }
};
struct Source {
  ObjectId id;
  uint64_t transfer = 0;
  Owner source;
  uint64_t place = 0;
  auto fields() { return std::tie(id, transfer, source, place); }
};
struct Fetch {
  ChunkRequest request;
  auto fields() { return std::tie(request); }
};
struct Chunk {
  ObjectId id;
  uint64_t transfer = 0;
  uint64_t offset = 0;
  /// Unless this is `none`, `data` says why there is no chunk.
  FaultKind fault = FaultKind::none;
  std::string_view data;
  auto fields() { return std::tie(id, transfer, offset, fault, data); }
};

// Tasks.

struct Define {
  ipc::FunctionKey function = 0;
  uint64_t signature = 0;
  std::string name;
  auto fields() { return std::tie(function, signature, name); }
};
struct Forward {
  uint64_t errand = 0;
  ObjectId id;
  Call call;
  bool is_method = false;
  bool wanted = false;
  std::string name;
  uint64_t caller = 0;
  uint32_t attempt = 0;
  int32_t retries = 0;
  Duration timeout{};
  uint64_t allowance = 0;
  auto fields() {
    return std::tie(errand, id, call, is_method, wanted, name, caller, attempt, retries, timeout, allowance);
  }
};
struct Finished {
  uint64_t errand = 0;
  Verdict verdict = Verdict::done;
  Value value;
  /// How long ago it began, since nodes share no clock.
  Duration age{};
  Duration run_time{};
  int32_t pid = 0;
  auto fields() { return std::tie(errand, verdict, value, age, run_time, pid); }
};
struct Steer {
  enum class To : uint8_t { withdraw, urge, allow };
  uint64_t errand = 0;
  To to = To::withdraw;
  uint64_t allowance = 0;
  auto fields() { return std::tie(errand, to, allowance); }
};
struct Item {
  uint64_t errand = 0;
  uint64_t index = 0;
  Value value;
  auto fields() { return std::tie(errand, index, value); }
};
/// `rt::cancel` or `rt::kill`, for the id's owner.
struct Stop {
  ObjectId id;
  bool is_kill = false;
  auto fields() { return std::tie(id, is_kill); }
};

// Actors and reservations.

struct Host {
  uint64_t hosting = 0;
  ObjectId id;
  Call call;
  std::string name;
  ipc::ActorSetup setup;
  bool keeps_arguments = false;
  bool is_gated = false;
  int32_t restarts_left = 0;
  uint32_t restarts = 0;
  std::optional<Argument> saved;
  auto fields() {
    return std::tie(hosting, id, call, name, setup, keeps_arguments, is_gated, restarts_left, restarts,
                    saved);
  }
};
/// From an actor's host to its owner.
struct News {
  enum class That : uint8_t { granted, constructed, restarted, saved, moved, ended };
  uint64_t hosting = 0;
  That that = That::granted;
  ObjectId host;
  /// The state that it saved, or the fault that it ended or restarted with.
  Value value;
  uint64_t save = 0;
  bool has_failed_to_start = false;
  auto fields() { return std::tie(hosting, that, host, value, save, has_failed_to_start); }
};
/// From an actor's owner to its host.
struct Order {
  enum class To : uint8_t { construct, confirm, retire, kill };
  uint64_t hosting = 0;
  To to = To::construct;
  uint64_t save = 0;
  FaultKind fault = FaultKind::none;
  std::string message;
  auto fields() { return std::tie(hosting, to, save, fault, message); }
};
/// From a member's host to its group's owner, and the answer.
struct Sign {
  uint64_t hosting = 0;
  WorkerId worker{};
  ipc::RequestId request = 0;
  ipc::Entry entry;
  auto fields() { return std::tie(hosting, worker, request, entry); }
};
struct Signed {
  WorkerId worker{};
  ipc::RequestId request = 0;
  std::string roll;
  auto fields() { return std::tie(worker, request, roll); }
};
struct Lease {
  ObjectId id;
  uint64_t round = 0;
  uint32_t index = 0;
  Call call;
  auto fields() { return std::tie(id, round, index, call); }
};
struct Leased {
  ObjectId id;
  uint64_t round = 0;
  uint32_t index = 0;
  /// Unset for a refusal.
  ObjectId part;
  auto fields() { return std::tie(id, round, index, part); }
};
/// Asks the owner of an actor or a reservation where it is. The answer waits until that is not `stale`.
struct Where {
  ObjectId id;
  ObjectId stale;
  auto fields() { return std::tie(id, stale); }
};
struct There {
  ObjectId id;
  FaultKind fault = FaultKind::none;
  std::string message;
  /// The actor's host, or a part for each bundle.
  std::vector<ObjectId> places;
  std::vector<Bundle> bundles;
  int32_t call_retries = 0;
  Duration call_timeout{};
  auto fields() { return std::tie(id, fault, message, places, bundles, call_retries, call_timeout); }
};

// Jobs and nodes.

struct Introduce {
  JobId job{};
  Owner home;
  JobSpec spec;
  auto fields() { return std::tie(job, home, spec); }
};
struct AboutJob {
  /// A member says that it `joined` or has `left`; the home, that it is `admitted` or that the job has
  /// `ended`.
  enum class That : uint8_t { joined, left, admitted, ended };
  JobId job{};
  That that = That::joined;
  TaskCounts counts;
  auto fields() { return std::tie(job, that, counts); }
};
struct Output {
  JobId job{};
  std::string records;
  auto fields() { return std::tie(job, records); }
};
struct Publish {
  JobId job{};
  int32_t pid = 0;
  std::string record;
  auto fields() { return std::tie(job, pid, record); }
};
/// A draining node asks its peers to copy off it the bodies of their objects, and each answers once it has.
struct Evacuate {
  bool is_answer = false;
  auto fields() { return std::tie(is_answer); }
};

using Letter = std::variant<Borrow, Lent, Return, Want, Sealed, Seek, Source, Fetch, Chunk, Define, Forward,
                            Finished, Steer, Item, Stop, Host, News, Order, Lease, Leased, Where, There,
                            Introduce, AboutJob, Output, Publish, Evacuate, Sign, Signed>;

/// The objects that a letter mentions and that its receiver may keep.
using Enclosures = std::vector<Object*>;

}  // namespace rt::node::letter
