/// A node's tables. steps.hpp has what changes them.
#pragma once

#include <functional>
#include <list>

#include "allocator.hpp"
#include "base/pool.hpp"
#include "history.hpp"
#include "letters.hpp"
#include "node/node.hpp"
#include "queue.hpp"

namespace rt::node {

/// How often slow matters are looked at: deadlocks, grace periods, idle workers, silent links.
inline constexpr Duration sweep_interval = 250ms;

/// A wait that may never end is explained after this long.
inline constexpr Duration explain_wait_after = 10s;

struct State;

/// Someone who waits for stored values to be in the arena.
struct Load {
  enum class For : uint8_t {
    /// The task that `worker` is loading.
    task,
    /// A worker's Pin.
    pin,
    /// This node, which is to own the body from then on.
    keeping,
  };
  For purpose = For::task;
  WorkerId worker{};
  /// The Pin's request, or the task's sequence.
  uint64_t request = 0;
  /// Held, and null for a task.
  Object* object = nullptr;
  std::vector<Object*> pinned;
  /// For `keeping`: called whether or not it worked.
  std::function<void(State&, Object&)> then;
};

/// A worker's Allocate, or a body that is to be fetched or restored, which is then pinned.
struct RoomRequest {
  WorkerId worker{};
  ipc::RequestId request = 0;
  Object* body = nullptr;
  uint64_t size = 0;
  Instant deadline;
};

/// The arena, the disk, and what moves between them and other nodes.
struct Store {
  struct DiskWork {
    /// Pinned.
    Object* body = nullptr;
    bool is_spill = false;
  };
  explicit Store(uint64_t bytes) : arena(bytes) {}

  Allocator arena;
  uint64_t inline_bytes = 0;
  std::list<RoomRequest> room_requests;
  /// Resident and unpinned, the longest unused first.
  Chain<Storage, &Storage::by_age> evictable;

  std::map<uint64_t, DiskWork> disk_work;
  uint64_t spilling_bytes = 0;
  uint64_t spilled_bytes = 0;
  size_t spill_files = 0;
  std::string disk_error;
  Instant retry_disk_at;
  /// The oldest request was waiting for a spill that failed.
  bool has_failed_spill = false;

  std::list<Load> loads;
  bool has_news_for_loads = false;
  std::vector<Object*> failed_bodies;
  size_t transfers = 0;
  Instant last_chunk_at;
  uint64_t sent_bytes = 0;
  /// Fetched bodies, held a little longer for the next task and the next node that will want them.
  std::deque<std::pair<Instant, Object*>> lingering;

  /// Finished tasks, oldest first.
  Line archive;
  uint64_t archive_bytes = 0;
  std::vector<Object*> to_rebuild;
};

/// What the node knows of the rest of the cluster.
struct Cluster {
  using Handler = std::function<void(State&, control::talk::Answer&)>;
  struct Question {
    control::talk::Question question;
    Handler handler;
  };

  bool is_linked = true;
  /// When the jobs are told that the control store is away.
  Instant absence_notice_at = never;
  std::map<uint64_t, Question> questions;
  Instant last_heartbeat;
  bool has_changed_load = false;
  std::optional<uint64_t> deaths_mark;
  /// 0 until the first answer.
  uint32_t live_nodes = 0;
  control::talk::Outlook outlook;
  /// The last list of nodes, for `rt::nodes` and for placing tasks while the control store is away.
  std::vector<control::talk::Candidate> last_nodes;
  bool has_exited = false;

  std::map<Owner, Peer> peers;
  /// The latest incarnation of each node that is known to be dead.
  std::map<NodeId, uint32_t> dead;
  std::vector<Owner> to_locate;
  /// Peers with something to send, with letters that await their turn, and with letters not yet acknowledged.
  std::set<Owner> to_flush;
  std::set<Owner> with_mail;
  std::set<Owner> owing;
  /// Peers that may be owed an acknowledgement, and when it is sent by itself.
  std::set<Owner> to_acknowledge;
  Instant acknowledge_at = never;
  uint64_t malformed_letters = 0;

  /// Detached jobs whose actor or reservation has ended, and why.
  std::vector<std::pair<JobId, std::string>> jobs_to_end;
  /// Guests that are refused unless this step starts them.
  std::vector<WeakTask> fresh_guests;
  /// When a demand may next ask the control store.
  Instant next_question = never;
  uint64_t spread_turn = 0;

  Instant drain_deadline = never;
  bool is_draining = false;
  bool is_leaving = false;
  /// The peers that have yet to answer Evacuate, once it has been sent.
  std::optional<std::set<Owner>> evacuating;
};

struct State {
  explicit State(Config given);

  Config config;
  Instant now;
  Outbox out;
  Instant next_sweep = never;
  /// For errands, hostings, transfers and all else that needs a number of its own.
  uint64_t last_number = 0;

  Pool<Object> object_pool;
  IdMap<Object*> objects;
  /// Those that stand for an actor or a reservation, so that listing them passes no task.
  IdMap<Object*> handles;
  /// Worklists, so that a chain of a million objects needs no deep recursion. Each holds its objects.
  std::vector<Object*> sealed;
  std::vector<Object*> unheld;
  Store store;
  Cluster cluster;

  Pool<Task> task_pool;
  uint64_t last_sequence = 0;
  std::set<std::tuple<Instant, uint64_t, Task*>> timeouts;
  HashMap<uint64_t, std::unique_ptr<Function>> functions;
  Queue queue;
  Supply supply;
  /// Those that hold bundles of this node.
  std::vector<Object*> reservations;
  /// How many pinned grants use each of the work cores.
  std::vector<uint32_t> core_load;

  HashMap<WorkerId, std::unique_ptr<Worker>> workers;
  uint32_t last_worker = 0;
  uint64_t last_serial_block = 0;
  /// For the objects that the node makes itself, which begin in block 0.
  uint64_t last_own_serial = 0;
  /// Task workers, with no grant and with one. The most recently idle is last.
  std::vector<Worker*> idle;
  std::vector<Worker*> busy;
  uint32_t blocked_task_workers = 0;
  std::map<JobId, Job> jobs;
  size_t ended_jobs = 0;

  Past past;

  /// Kept for their memory.
  Need scratch_need;
  ipc::Run scratch_run;
  ipc::Encoder scratch_encoder;
  std::vector<Task*> scratch_heads;

  bool owns(ObjectId id) const { return id.owner == config.owner; }
  JobId shown_id(JobId id) const {
    const auto found = jobs.find(id);
    return found == jobs.end() ? id : found->second.shown_id();
  }
  bool is_alone() const { return cluster.live_nodes == 1 && cluster.outlook.nodes == 0; }
};

}  // namespace rt::node
