/// What a worker and its raylet say to each other. Spans and string views borrow from the sender's data or
/// from the decoded bytes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/failure.hpp"
#include "base/ids.hpp"
#include "base/limits.hpp"
#include "base/placement.hpp"
#include "base/time.hpp"
#include "ipc/roll.hpp"

namespace rt::ipc {

using Ids = std::span<const ObjectId>;

/// A hash of a library's content plus the offset of a function's thunk in it.
using FunctionKey = uint64_t;

/// Numbers the tasks sent to one worker; see Claims.
using Ticket = uint64_t;

/// Pairs an Answer with its question. The worker chooses it.
using RequestId = uint64_t;

/// As a number of retries or restarts.
inline constexpr int32_t unlimited = -1;

struct Block {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// An encoded value, inline or in the arena; or a fault, whose message is in `data`.
struct Value {
  FaultKind fault = FaultKind::none;
  Bytes data;
  std::optional<Block> block;
  auto fields() { return std::tie(fault, data, block); }
};

struct Arguments {
  /// Those that were passed by value.
  Bytes data;
  /// Refs that stand for their values.
  Ids dependencies;
  /// Refs and handles inside `data`.
  Ids contained;
  /// The size of the values if they were too large for `data`. They are then the last dependency.
  uint64_t stored_bytes = 0;
  auto fields() { return std::tie(data, dependencies, contained, stored_bytes); }

  /// What the call counts against its submitter's budget. Both ends keep that account.
  uint32_t charge() const {
    const uint64_t bytes = limits::task_overhead_bytes + data.size() + stored_bytes +
                           dependencies.size_bytes() + contained.size_bytes();
    return static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX));
  }
};

struct CallOptions {
  std::string_view name;
  Bundle bundle;
  std::optional<int32_t> retries;
  int32_t priority = 0;
  /// Zero for none.
  Duration timeout{};
  /// If set, `bundle` comes out of one bundle of this reservation.
  ObjectId reservation;
  uint32_t reserved_bundle = 0;
  /// What the node must have.
  Labels labels;
  /// Tasks with these options, or the members of a group, go to as many nodes as they can.
  bool spread = false;
  auto fields() {
    return std::tie(name, bundle, retries, priority, timeout, reservation, reserved_bundle, labels, spread);
  }
};

// From a worker to its raylet. A message that brings a new id also makes the sender its holder.

enum class Up : uint8_t {
  define,
  submit,
  spawn,
  reserve,
  put,
  allocate,
  abandon,
  hold,
  release,
  watch,
  blocked,
  resumed,
  started,
  deferred,
  done,
  cancel,
  kill,
  find,
  sign,
  ask,
  pin,
  unpin,
  saved,
  yield,
  next,
  publish,
};

/// Comes before a process first uses a function.
struct Define {
  static constexpr Up tag = Up::define;
  FunctionKey function = 0;
  /// A hash of the qualified name and type, by which another job's actor finds a method.
  uint64_t signature = 0;
  std::string_view name;
  auto fields() { return std::tie(function, signature, name); }
};

/// A task, or a method call if `actor` is set.
struct Submit {
  static constexpr Up tag = Up::submit;
  ObjectId id;
  FunctionKey function = 0;
  ObjectId actor;
  std::optional<CallOptions> options;
  Arguments arguments;
  auto fields() { return std::tie(id, function, actor, options, arguments); }
};

/// The members of a group come in order of rank, with consecutive serials. A named actor gets an Answer.
struct Spawn {
  static constexpr Up tag = Up::spawn;
  ObjectId id;
  FunctionKey constructor = 0;
  CallOptions options;
  Arguments arguments;
  int32_t restarts = 0;
  uint32_t concurrency = 1;
  uint32_t rank = 0;
  uint32_t group_size = 1;
  /// Of an elastic group: how many start together. The rest start one by one, whenever there is room.
  uint32_t least = 0;
  /// The constructor reads arguments in place, so they stay pinned while the actor lives.
  bool keeps_arguments = false;
  /// If the name is taken, answer with the actor that has it.
  bool get_if_exists = false;
  /// It outlives its job. Only for a lone actor with a name.
  bool detached = false;
  RequestId request = 0;
  /// A member with a reserved bundle of its own, which need not wait for the others' resources.
  bool is_placed_alone = false;
  auto fields() {
    return std::tie(id, constructor, options, arguments, restarts, concurrency, rank, group_size, least,
                    is_placed_alone, keeps_arguments, get_if_exists, detached, request);
  }
};

/// One with a name gets an Answer.
struct Reserve {
  static constexpr Up tag = Up::reserve;
  ObjectId id;
  Strategy strategy = Strategy::pack;
  std::vector<Bundle> bundles;
  Labels labels;
  std::string_view name;
  bool detached = false;
  RequestId request = 0;
  auto fields() { return std::tie(id, strategy, bundles, labels, name, detached, request); }
};

struct Put {
  static constexpr Up tag = Up::put;
  ObjectId id;
  Value value;
  Ids contained;
  auto fields() { return std::tie(id, value, contained); }
};

/// Asks for a block of the arena, whose offset is the Answer's number. A Put or a Done seals it.
struct Allocate {
  static constexpr Up tag = Up::allocate;
  RequestId request = 0;
  uint64_t size = 0;
  auto fields() { return std::tie(request, size); }
};

struct Abandon {
  static constexpr Up tag = Up::abandon;
  uint64_t offset = 0;
  auto fields() { return std::tie(offset); }
};

template <Up Tag>
struct AboutObject {
  static constexpr Up tag = Tag;
  ObjectId id;
  auto fields() { return std::tie(id); }
};
using Hold = AboutObject<Up::hold>;
using Release = AboutObject<Up::release>;
/// Asks for one Ready.
using Watch = AboutObject<Up::watch>;
using Cancel = AboutObject<Up::cancel>;
/// Ends an actor, or takes a reservation's name away.
using Kill = AboutObject<Up::kill>;

/// Undoes the Pin of this request, whether it was answered or not, and even with a fault.
struct Unpin {
  static constexpr Up tag = Up::unpin;
  RequestId request = 0;
  auto fields() { return std::tie(request); }
};

/// Brings a stored value into the arena and keeps it there. The Answer has the value, or a fault. It is
/// inline only if the object was lost, and was smaller when it was made again.
struct Pin {
  static constexpr Up tag = Up::pin;
  RequestId request = 0;
  ObjectId id;
  auto fields() { return std::tie(request, id); }
};

/// An actor's state. It comes before the Done of the call that left it so.
struct Saved {
  static constexpr Up tag = Up::saved;
  Value value;
  Ids contained;
  auto fields() { return std::tie(value, contained); }
};

/// The next item of a running call. The Answer comes when the consumer is near enough, or is a fault if it
/// has gone.
struct Yield {
  static constexpr Up tag = Up::yield;
  RequestId request = 0;
  Ticket ticket = 0;
  Value value;
  Ids contained;
  auto fields() { return std::tie(request, ticket, value, contained); }
};

/// Makes `id` the next item of the call `stream`, which this process submitted. After the last item it has
/// the call's fault, or else `not_found`.
struct Next {
  static constexpr Up tag = Up::next;
  ObjectId id;
  ObjectId stream;
  auto fields() { return std::tie(id, stream); }
};

/// The worker waits. It repeats this whenever news leaves it still waiting.
struct Blocked {
  static constexpr Up tag = Up::blocked;
  /// How many Ready and Credit messages it has read. If more were sent, it may be about to resume.
  uint64_t heard = 0;
  /// The wait has a timeout, or another thread could end it.
  bool may_end_alone = false;
  /// It waits for Credit, that is, on all that it has submitted.
  bool on_budget = false;
  auto fields() { return std::tie(heard, may_end_alone, on_budget); }
};

struct Resumed {
  static constexpr Up tag = Up::resumed;
};

template <Up Tag>
struct AboutTicket {
  static constexpr Up tag = Tag;
  Ticket ticket = 0;
  auto fields() { return std::tie(ticket); }
};
/// Sent only for a task with a timeout.
using Started = AboutTicket<Up::started>;
/// The function has returned and will reply later.
using Deferred = AboutTicket<Up::deferred>;

struct Done {
  static constexpr Up tag = Up::done;
  Ticket ticket = 0;
  Duration run_time{};
  Value value;
  Ids contained;
  Instant began;
  auto fields() { return std::tie(ticket, run_time, value, contained, began); }
};

/// An opaque record for the job's home.
struct Publish {
  static constexpr Up tag = Up::publish;
  std::string_view record;
  auto fields() { return std::tie(record); }
};

struct Find {
  static constexpr Up tag = Up::find;
  RequestId request = 0;
  std::string_view name;
  /// Empty for a reservation.
  std::string_view class_name;
  auto fields() { return std::tie(request, name, class_name); }
};

/// Writes on the roll of the sender's group. Unless `request` is 0, the Answer's message is the whole Roll,
/// or empty if the sender has none.
struct Sign {
  static constexpr Up tag = Up::sign;
  RequestId request = 0;
  Entry entry;
  auto fields() { return std::tie(request, entry); }
};

struct Ask {
  static constexpr Up tag = Up::ask;
  /// The Answer to `nothing` shows that all earlier messages have been handled.
  enum class For : uint8_t { nothing, nodes, serials, future_nodes };
  RequestId request = 0;
  For what = For::nothing;
  auto fields() { return std::tie(request, what); }
};

// From a raylet to a worker.

enum class Down : uint8_t { assign, run, ready, answer, credit, retire, unwanted };

/// The first message: it turns a blank process into a worker or the driver of one job.
struct Assign {
  static constexpr Down tag = Down::assign;
  JobId job{};
  Owner owner;
  std::string node_name;
  std::string node_address;
  uint64_t first_serial = 0;
  uint64_t submit_budget_bytes = 0;
  std::string library;
  std::string directory;
  std::vector<std::string> environment;
  bool is_driver = false;
  /// The first is the library as the user named it.
  std::vector<std::string> argv;
  uint32_t threads = 1;
  std::vector<std::string> gpu_ids;
  /// The CPUs to run on.
  std::vector<int32_t> cores;
  auto fields() {
    return std::tie(job, owner, node_name, node_address, first_serial, submit_budget_bytes, library,
                    directory, environment, is_driver, argv, threads, gpu_ids, cores);
  }
};

struct Dependency {
  ObjectId id;
  /// Left out when the message is already large. The worker then watches the object.
  std::optional<Value> value;
  auto fields() { return std::tie(id, value); }
};

struct ActorSetup {
  uint32_t concurrency = 1;
  uint32_t rank = 0;
  uint32_t group_size = 1;
  /// It may restart, so it sends Saved if its class can.
  bool saves = false;
  /// The last dependency, after any stored arguments, is what it last saved.
  bool restores = false;
  /// As in Spawn.
  uint32_t least = 0;
  auto fields() { return std::tie(concurrency, rank, group_size, saves, restores, least); }
};

struct Run {
  static constexpr Down tag = Down::run;
  Ticket ticket = 0;
  ObjectId id;
  FunctionKey function = 0;
  uint64_t signature = 0;
  uint32_t attempt = 0;
  bool timed = false;
  /// Empty if it is the function's.
  std::string_view name;
  /// Set for a constructor.
  std::optional<ActorSetup> actor;
  Bytes arguments;
  bool arguments_are_stored = false;
  std::vector<Dependency> dependencies;
  auto fields() {
    return std::tie(ticket, id, function, signature, attempt, timed, name, actor, arguments,
                    arguments_are_stored, dependencies);
  }
};

struct Ready {
  static constexpr Down tag = Down::ready;
  ObjectId id;
  /// Never a block. For a large value it is empty, and `is_stored` says that it takes a Pin.
  Value value;
  bool is_stored = false;
  auto fields() { return std::tie(id, value, is_stored); }
};

struct NodeResources {
  std::string name;
  Bundle total;
  Bundle free;
  Labels labels;
  auto fields() { return std::tie(name, total, free, labels); }
};

struct Answer {
  static constexpr Down tag = Down::answer;
  RequestId request = 0;
  FaultKind fault = FaultKind::none;
  std::string message;
  uint64_t number = 0;
  /// An actor, which the worker now holds.
  ObjectId id;
  std::vector<NodeResources> nodes;
  /// For a Pin: a block, or else the inline value is in `message`.
  std::optional<Block> block;
  auto fields() { return std::tie(request, fault, message, number, id, nodes, block); }
};

/// Returns part of the submit budget.
struct Credit {
  static constexpr Down tag = Down::credit;
  uint64_t bytes = 0;
  auto fields() { return std::tie(bytes); }
};

/// Tells an idle worker to destroy its actor, if it has one, and exit.
struct Retire {
  static constexpr Down tag = Down::retire;
};

/// Nobody will hear this method's outcome. Its Done is still due, unless it is taken back before it begins.
struct Unwanted {
  static constexpr Down tag = Down::unwanted;
  Ticket ticket = 0;
  auto fields() { return std::tie(ticket); }
};

}  // namespace rt::ipc
