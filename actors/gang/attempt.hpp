/// One life of a gang: from its resources to the end of its last rank.
#pragma once

#include <atomic>
#include <functional>
#include <rt/rt.hpp>

#include "keeper.hpp"
#include "layout.hpp"
#include "report.hpp"
#include "transcript.hpp"

namespace rt::gang {

struct Ending {
  enum class Kind : uint8_t { succeeded, failed, could_not_start, lost_node, outgrown, stopped };
  Kind kind = Kind::succeeded;
  /// Of the three kinds of failure.
  Report report;
};

class Attempt {
 public:
  /// `is_stopping` may be set by a signal's handler.
  Attempt(const Request& request, std::vector<Share> shares, const std::atomic<bool>& is_stopping);

  /// `is_outgrown` is asked now and then whether to stop for a larger gang. Throws a Failure if hosts cannot
  /// reach each other.
  Ending run(int restarts, const std::function<bool()>& is_outgrown);

 private:
  struct Post {
    Share share;
    Actor<RankKeeper> keeper;
    std::vector<std::string> gpus;
    int first_rank = 0;
    std::set<int> running;
    Ref<News> news;
  };

  /// False if the job is stopped meanwhile.
  bool await(const Ref<void>& ready, const std::string& what) const;
  void leave_workplaces();
  bool hire();
  std::vector<HostRanks> meet(Meeting& meeting);
  void start(const std::vector<HostRanks>& hosts, const Meeting& meeting);
  void hear(Post& post);
  void on_exit(Post& post, const Exit& exit);
  void stop_when_due();
  Ending conclude();

  const Request& request_;
  const std::atomic<bool>& is_stopping_;
  std::vector<Post> posts_;
  Transcript transcript_;
  std::vector<RankFailure> failures_;
  std::set<int> stopped_;
  std::vector<Ref<void>> signals_;
  Ending::Kind kind_ = Ending::Kind::succeeded;
  Instant first_failure_at_ = never;
  Instant terminate_at_ = never;
  Instant kill_at_ = never;
  bool has_signalled_ = false;
  /// The nodes that lack the user's folder.
  std::set<std::string> displaced_;
};

}  // namespace rt::gang
