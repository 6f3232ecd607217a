/// This process as one member of its group: the round that it is in, and how it gets into the next.
#pragma once

#include "client/member.hpp"
#include "host.hpp"
#include "watcher.hpp"

namespace rt::collective {

/// Take a turn to call anything but `place` and `set_timeout`.
class Member {
 public:
  explicit Member(client::process::Membership membership);

  /// The rank and the size. It waits for nobody.
  std::pair<int, int> place() const;
  void set_timeout(Duration timeout) { watcher_.set_timeout(timeout); }

  /// These three form the group's first round, if it has had none.
  void run(const Call& call);
  const Layout& layout();
  const std::string& address();

  /// As in <rt/collective/abi.h>.
  int regroup(uint64_t commits);
  bool has_newcomers();
  void finish();
  void await_last_word();

  /// Gives buffered sends a moment to arrive, as the process ends. From any thread.
  void flush();

 private:
  struct Round {
    uint32_t number = 0;
    Lineup lineup;
    std::string address;
    std::unique_ptr<Host> host;
    /// Null unless some member has a GPU.
    std::unique_ptr<Backend> devices;
  };

  bool is_elastic() const { return setup_.least != 0; }
  bool is_alone() const { return setup_.group_size == 1 && !is_elastic(); }
  /// Asks until the owner answers.
  Sheet sign(const std::function<void(Card&)>& change = nullptr, uint32_t round = 0,
             const Lineup* proposal = nullptr);
  Round& formed(const Call* call = nullptr);
  void form_first_round();
  /// Returns the sheet whose line-up has this member, or is final.
  Sheet agree(Sheet sheet, const std::vector<uint32_t>& known_lives);
  void enter(const Sheet& sheet);
  void connect(Round& round);
  void announce(const Sheet& sheet, const std::string& cause, int source) const;

  ipc::ActorSetup setup_;
  Entrant self_;
  Watcher watcher_;
  /// Guards the next two against `place` and `flush`.
  mutable std::mutex mutex_;
  std::optional<std::pair<int, int>> place_;
  std::shared_ptr<Round> round_;
  /// Why it is in no round.
  std::string exclusion_;
  bool has_finished_ = false;
  Instant next_look_;
};

}  // namespace rt::collective
