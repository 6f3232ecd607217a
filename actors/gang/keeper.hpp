#pragma once

#include <optional>

#include "network/survey.hpp"
#include "rendezvous.hpp"
#include "variables.hpp"
#include "workplace.hpp"

namespace rt::gang {

struct Whereabouts {
  std::string node;
  std::vector<std::string> gpus;
};

/// A reply that may be an error for the user, which as an exception would arrive with a backtrace.
struct Opened {
  network::Site site;
  std::string error;
};

struct Output {
  int rank = 0;
  bool is_error = false;
  std::string text;
};

struct Exit {
  int rank = 0;
  /// As a shell would report it.
  int status = 0;
  std::string cause;
  bool has_run = true;
};

/// A rank's output comes before its exit.
struct News {
  std::vector<Output> output;
  std::vector<Exit> exits;
};

/// The actor that holds a share's resources and runs its ranks. What they leave running ends with it.
class RankKeeper {
 public:
  ~RankKeeper();

  Whereabouts whereabouts() const;
  /// Listens until the ranks start. Port 0 is one that stays free until a rank binds it.
  Opened open(int port, const std::vector<std::string>& interfaces, const std::string& toward);
  std::vector<network::Reach> probe(const std::vector<network::Target>& targets, Duration timeout) const;
  /// Frees the port that `open` took, and returns that of Horovod's store.
  int host_meeting(const std::string& address);

  /// Starts a rank for each of `variables`, and returns the folder that they are in.
  std::string start(int first_rank, const std::vector<std::string>& command,
                    const std::vector<Variables>& variables, const Folders& folders);
  /// See `leave_workplace`.
  std::string leave(const Folders& folders) const { return leave_workplace(folders); }
  /// Waits until there is some. Call it only while a rank's exit is still to come.
  News news();
  /// To each rank's process group. It may be called beside `news`.
  void signal(int signal);

 private:
  struct Child {
    int rank = 0;
    /// It is never reaped, so the number stays its own.
    pid_t pid = 0;
    Fd process;
    Fd out;
    Fd err;
  };

  std::optional<network::Greeter> greeter_;
  std::optional<Rendezvous> rendezvous_;
  std::vector<Child> children_;
  std::vector<Exit> failed_starts_;
};

}  // namespace rt::gang
