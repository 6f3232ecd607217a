#include "store_actors.hpp"

#include <unistd.h>

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "base/time.hpp"
#include "service/actors.hpp"
#include "wire/token.hpp"

namespace rt::control {

// The actors' messages. None leaves the process, so none needs CAF's serialisation.
struct Step {
  Event event;
};
struct Commit {
  Changes changes;
};
struct RemoveLogs {
  std::vector<Forgotten> jobs;
};
struct ReadLibrary {
  Ticket ticket{};
  std::string hash;
};

}  // namespace rt::control

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::control::Step)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::control::Commit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::control::RemoveLogs)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::control::ReadLibrary)

namespace rt::control {
namespace {

using JournalHandle = caf::typed_actor<caf::replies_to<Commit>::with<Step>, caf::reacts_to<RemoveLogs>,
                                       caf::reacts_to<ReadLibrary>>;
using CoreHandle = caf::typed_actor<caf::reacts_to<Step>>;

constexpr size_t cluster_id_bytes = 8;
constexpr size_t quickly_hashed_bytes = 8 * limits::mib;

/// Does all that waits for the disk, on a thread of its own.
class JournalActor final : public JournalHandle::base {
 public:
  JournalActor(caf::actor_config& config, journal::Journal* journal, service::Home home,
               StoreCallbacks callbacks)
      : JournalHandle::base(config),
        journal_(*journal),
        home_(std::move(home)),
        callbacks_(std::move(callbacks)) {
    set_exception_handler([this](std::exception_ptr& thrown) -> caf::error {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& error) {
        callbacks_.on_failure(error.what());
      }
      return caf::exit_reason::user_shutdown;
    });
  }

  behavior_type make_behavior() override {
    return {
        [this](const Commit& commit) {
          journal_.commit(commit.changes);
          return Step{Committed{}};
        },
        [this](const RemoveLogs& remove) {
          for (const Forgotten& gone : remove.jobs) ::unlink(home_.job_log(gone.job).c_str());
        },
        [this](const ReadLibrary& read) { callbacks_.on_library(read.ticket, journal_.library(read.hash)); }};
  }

 private:
  journal::Journal& journal_;
  service::Home home_;
  StoreCallbacks callbacks_;
};

/// Steps the core and carries out its effects. The journal's answer to a commit is the next step.
class CoreActor final : public CoreHandle::base {
 public:
  CoreActor(caf::actor_config& config, Bounds bounds, Stored stored, JournalHandle journal,
            StoreCallbacks callbacks)
      : CoreHandle::base(config),
        core_(bounds),
        stored_(std::move(stored)),
        journal_(std::move(journal)),
        callbacks_(std::move(callbacks)) {}

  behavior_type make_behavior() override {
    Outbox first;
    core_.start(Clock::now(), unix_time_ms(), std::exchange(stored_, {}),
                wire::to_hex(wire::random_token().bits.data(), cluster_id_bytes), first);
    carry_out(std::move(first));
    return {[this](Step& step) {
      if (AddJob* add = unhashed_job(step)) {
        if (add->library.bytes.size() + add->files.bytes.size() > quickly_hashed_bytes)
          return hash_aside(std::move(step));
        hash(*add);
      }
      Outbox out;
      core_.step(Clock::now(), unix_time_ms(), std::move(step.event), out);
      carry_out(std::move(out));
    }};
  }

 private:
  static AddJob* unhashed_job(Step& step) {
    auto* asked = std::get_if<Asked>(&step.event);
    auto* add = asked != nullptr ? std::get_if<AddJob>(&asked->request) : nullptr;
    return add != nullptr && add->library.hash.empty() ? add : nullptr;
  }

  /// It takes long enough to be kept off the thread that serves the links.
  static void hash(AddJob& add) {
    add.library.hash = wire::sha256(add.library.bytes);
    if (!add.files.bytes.empty()) add.files.hash = wire::sha256(add.files.bytes);
  }

  /// Heartbeats pass through this actor, and a node that hears no answer sends its job all over again.
  void hash_aside(Step step) {
    system().spawn<caf::detached>([core = CoreHandle(this), held = std::make_shared<Step>(std::move(step))] {
      hash(*unhashed_job(*held));
      caf::anon_send(core, std::move(*held));
    });
  }

  void carry_out(Outbox out) {
    if (!out.forgotten.empty()) send(journal_, RemoveLogs{out.forgotten});
    if (out.commit) send(journal_, Commit{*std::exchange(out.commit, std::nullopt)});
    if (!out.replies.empty() || !out.deaths.empty() || !out.forgotten.empty())
      callbacks_.on_outbox(std::move(out));
  }

  Core core_;
  Stored stored_;
  JournalHandle journal_;
  StoreCallbacks callbacks_;
};

}  // namespace

struct StoreActors::State {
  explicit State(journal::Journal opened) : journal(std::move(opened)) {}
  journal::Journal journal;
  service::Actors actors;
  JournalHandle journal_actor;
  CoreHandle core_actor;
};

StoreActors::StoreActors(journal::Journal journal, const service::Home& home, Bounds bounds,
                         const StoreCallbacks& callbacks)
    : state_(std::make_unique<State>(std::move(journal))) {
  Stored stored = state_->journal.load();
  caf::actor_system& system = state_->actors.system();
  state_->journal_actor = system.spawn<JournalActor, caf::detached>(&state_->journal, home, callbacks);
  state_->core_actor = system.spawn<CoreActor>(bounds, std::move(stored), state_->journal_actor, callbacks);
  // After a fault in either, memory may be ahead of the disk. Only a new process starts from a known state.
  const service::RestartBudget none(0, 1s);
  state_->actors.supervise(
      "the journal", [this] { return caf::actor_cast<caf::actor>(state_->journal_actor); }, none,
      callbacks.on_failure);
  state_->actors.supervise(
      "the control core", [this] { return caf::actor_cast<caf::actor>(state_->core_actor); }, none,
      callbacks.on_failure);
}

StoreActors::~StoreActors() = default;

void StoreActors::send(Event event) { caf::anon_send(state_->core_actor, Step{std::move(event)}); }

void StoreActors::read_library(Ticket ticket, std::string hash) {
  caf::anon_send(state_->journal_actor, ReadLibrary{ticket, std::move(hash)});
}

}  // namespace rt::control
