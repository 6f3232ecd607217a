#include "attempt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::gang {
namespace {

using Kind = Ending::Kind;

constexpr Duration tick = 50ms;
constexpr Duration quiet_wait = 3s;
constexpr Duration growth_check_interval = 1s;
/// After a failure, for the ranks that are about to have the same one.
constexpr Duration time_to_follow = 1s;
/// After ranks have lost a peer, for that peer's exit or its node's death to be known.
constexpr Duration time_to_find_cause = 6s;
/// From SIGTERM to SIGKILL. A job that is stopped has 3 s in all.
constexpr Duration time_to_obey = 10s;
constexpr Duration time_to_obey_a_stop = 2s;
/// What ssh exits with when it loses its host.
constexpr int lost_status = 255;

void print(bool is_error, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), is_error ? stderr : stdout);
}

std::string needs_of(const Share& share) {
  return counted(share.cpus, "CPU") + (share.gpus > 0 ? " and " + counted(share.gpus, "GPU") : "");
}

Resources bundle_of(const Share& share) { return {.cpus = share.cpus, .gpus = share.gpus}; }

/// A worker sets these for its own CPUs, and the driver has only the user's.
void add_thread_counts(Variables& variables) {
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                           "NUMEXPR_NUM_THREADS"}) {
    const char* own = std::getenv(name);
    if (own == nullptr) own = std::getenv("OMP_NUM_THREADS");
    variables.set[name] = own != nullptr ? own : std::to_string(variables.threads);
  }
}

void describe(const HostRanks& host, int first_rank, bool is_verbose) {
  std::set<int> ranks;
  std::set<std::string> gpus;
  size_t uses = 0;
  for (const HostRanks::Rank& rank : host.ranks) {
    ranks.insert(first_rank + static_cast<int>(ranks.size()));
    gpus.insert(rank.gpus.begin(), rank.gpus.end());
    uses += rank.gpus.size();
  }
  if (is_verbose) {
    print(true, fmt::format("{} has ranks {}, at {} ({}), with {} each and {}\n", host.node, ranges_of(ranks),
                            host.address, host.interface, counted(host.ranks[0].threads, "thread"),
                            counted(gpus.size(), "GPU")));
  }
  if (uses > gpus.size()) {
    print(true, fmt::format("note: {} ranks share {} on {}; each sees only its own, which RT_DEVICE names\n",
                            uses, counted(gpus.size(), "GPU"), host.node));
  }
}

}  // namespace

Attempt::Attempt(const Request& request, std::vector<Share> shares, const std::atomic<bool>& is_stopping)
    : request_(request), is_stopping_(is_stopping), transcript_(print, request.folds) {
  for (Share& share : shares) posts_.push_back({std::move(share)});
}

bool Attempt::await(const Ref<void>& ready, const std::string& what) const {
  const Instant start = Clock::now();
  for (bool has_said = false; rt::wait({ready}, 1, tick).ready.empty();) {
    if (is_stopping_) return false;
    const Duration waited = Clock::now() - start;
    if (seconds(waited) > request_.start_seconds.value_or(HUGE_VAL))
      throw Failure(fmt::format(
          "the cluster has not had {} free within --start-timeout\n  `rt status` shows what is in use",
          what));
    if (waited > quiet_wait && !std::exchange(has_said, true))
      print(true, fmt::format("note: waiting for {}; `rt status` shows what is in use\n", what));
  }
  rt::get(ready);
  return true;
}

bool Attempt::hire() {
  const auto place = [](Post& post, const Placement& placement) {
    post.keeper =
        rt::with({.cpus = post.share.cpus, .gpus = post.share.gpus, .concurrency = 2, .placement = placement})
            .spawn<RankKeeper>();
  };
  if (posts_[0].share.node.empty()) {
    std::vector<Resources> bundles;
    bundles.reserve(posts_.size());
    for (const Post& post : posts_) bundles.push_back(bundle_of(post.share));
    const Reservation all =
        rt::reserve(bundles, request_.slots != 0 ? Strategy::strict_spread : Strategy::pack);
    if (!await(all.ready(), fmt::format("{} times {}", bundles.size(), needs_of(posts_[0].share))))
      return false;
    for (size_t i = 0; i < posts_.size(); ++i) place(posts_[i], all[i]);
  } else {
    // Every gang takes nodes in the order of their names, so no two hold what the other waits for.
    std::map<std::string, Post*> by_name;
    for (Post& post : posts_) by_name[post.share.node] = &post;
    for (const auto& [name, post] : by_name) {
      post->keeper =
          rt::with({.cpus = post->share.cpus, .gpus = post->share.gpus, .concurrency = 2, .node = name})
              .spawn<RankKeeper>();
      if (!request_.has_own_cluster && !await(post->keeper.ready(), needs_of(post->share) + " on " + name))
        return false;
    }
  }

  std::vector<Ref<Whereabouts>> asked;
  asked.reserve(posts_.size());
  for (const Post& post : posts_) asked.push_back(post.keeper.call<&RankKeeper::whereabouts>());
  std::map<std::string, size_t> order;
  for (size_t i = 0; i < posts_.size(); ++i) {
    const Whereabouts where = rt::get(asked[i]);
    posts_[i].share.node = where.node;
    posts_[i].gpus = where.gpus;
    order.emplace(where.node, i);
  }
  std::ranges::stable_sort(posts_, {}, [&](const Post& post) { return order.at(post.share.node); });
  for (size_t i = 1; i < posts_.size(); ++i)
    posts_[i].first_rank = posts_[i - 1].first_rank + posts_[i - 1].share.ranks;
  return true;
}

std::vector<HostRanks> Attempt::meet(Meeting& meeting) {
  std::vector<HostRanks> hosts;
  std::vector<Actor<RankKeeper>> speakers;
  std::vector<Ref<Opened>> opening;
  for (const Post& post : posts_) {
    if (hosts.empty() || hosts.back().node != post.share.node) {
      opening.push_back(post.keeper.call<&RankKeeper::open>(hosts.empty() ? request_.master_port : 0,
                                                            request_.interfaces, request_.cluster_address));
      hosts.push_back({post.share.node});
      speakers.push_back(post.keeper);
    }
    for (std::vector<std::string>& gpus : deal_gpus(request_, post.share, post.first_rank, post.gpus))
      hosts.back().ranks.push_back({post.share.threads, std::move(gpus)});
  }
  std::vector<network::Site> sites;
  for (const Opened& opened : rt::get(opening)) {
    if (!opened.error.empty()) throw Failure(fmt::format("host {}: {}", opened.site.name, opened.error));
    sites.push_back(opened.site);
  }
  const std::vector<network::Interface> chosen = network::survey(sites, [&](const auto& targets) {
    std::vector<Ref<std::vector<network::Reach>>> reaches;
    reaches.reserve(speakers.size());
    for (size_t i = 0; i < speakers.size(); ++i)
      reaches.push_back(
          speakers[i].call<&RankKeeper::probe>(targets[i], from_seconds(request_.probe_seconds)));
    return rt::get(reaches);
  });
  for (size_t i = 0; i < hosts.size(); ++i) {
    hosts[i].address = chosen[i].address;
    hosts[i].interface = chosen[i].name;
    hosts[i].is_ambiguous =
        std::ranges::any_of(sites[i].presence.interfaces, [&](const network::Interface& each) {
          return each.name != chosen[i].name && each.name.starts_with(chosen[i].name);
        });
  }
  meeting.master_port = sites[0].ports[0];
  meeting.horovod_port = rt::get(speakers[0].call<&RankKeeper::host_meeting>(chosen[0].address));
  return hosts;
}

void Attempt::start(const std::vector<HostRanks>& hosts, const Meeting& meeting) {
  int first_rank = 0;
  for (const HostRanks& host : hosts) {
    describe(host, first_rank, request_.is_verbose);
    first_rank += static_cast<int>(host.ranks.size());
  }
  std::vector<Variables> variables = variables_for(hosts, meeting);
  std::ranges::for_each(variables, add_thread_counts);
  std::vector<Ref<std::string>> starting;
  for (Post& post : posts_) {
    const auto first = variables.begin() + post.first_rank;
    starting.push_back(post.keeper.call<&RankKeeper::start>(
        post.first_rank, request_.command, std::vector(first, first + post.share.ranks), request_.folders));
    for (int i = 0; i < post.share.ranks; ++i) post.running.insert(post.first_rank + i);
  }
  const std::vector<std::string> folders = rt::get(starting);
  for (size_t i = 0; i < posts_.size(); ++i) {
    if (!folders[i].empty() && folders[i] != request_.folders.current &&
        folders[i] != request_.folders.shipped)
      displaced_.insert(posts_[i].share.node);
  }
  if (!displaced_.empty() && request_.folders.shipped.empty() && meeting.restarts == 0) {
    print(true, fmt::format("note: there is no {} on {}, so the ranks there start in an empty folder; "
                            "--working-dir . sends yours along\n",
                            request_.folders.current,
                            displaced_.size() > 3 ? counted(displaced_.size(), "host")
                                                  : join_with_and({displaced_.begin(), displaced_.end()})));
  }
  for (Post& post : posts_) post.news = post.keeper.call<&RankKeeper::news>();
}

void Attempt::on_exit(Post& post, const Exit& exit) {
  const Instant now = Clock::now();
  post.running.erase(exit.rank);
  transcript_.end(now, exit.rank);
  if (has_signalled_ && exit.has_run) return void(stopped_.insert(exit.rank));
  if (exit.status == 0) return;
  failures_.push_back(
      {exit.rank, post.share.node, exit.status, exit.cause, transcript_.last_lines(exit.rank)});
  if (!exit.has_run && kind_ != Kind::lost_node) kind_ = Kind::could_not_start;
  if (kind_ == Kind::succeeded) kind_ = Kind::failed;
  first_failure_at_ = std::min(first_failure_at_, now);
  terminate_at_ =
      std::min(terminate_at_, now + (failures_.back().is_echo() ? time_to_find_cause : time_to_follow));
}

void Attempt::hear(Post& post) {
  News news;
  try {
    news = rt::get(post.news);
  } catch (const ActorDied& error) {
    const bool is_dead = std::ranges::count(rt::nodes(), post.share.node, &Node::name) == 0;
    const std::string_view why = error.what();
    const std::string cause =
        is_dead ? "was lost with its host, which has stopped answering"
                : fmt::format("was lost with the process that kept it\n  {}", why.substr(0, why.find('\n')));
    if (kind_ != Kind::stopped && kind_ != Kind::outgrown) kind_ = Kind::lost_node;
    displaced_.erase(post.share.node);
    for (const int rank : post.running) news.exits.push_back({rank, lost_status, cause, false});
  }
  for (const Output& output : news.output)
    transcript_.add(Clock::now(), output.rank, output.is_error, output.text);
  for (const Exit& exit : news.exits) on_exit(post, exit);
  post.news = post.running.empty() ? Ref<News>() : post.keeper.call<&RankKeeper::news>();
}

void Attempt::stop_when_due() {
  const Instant now = Clock::now();
  if (is_stopping_ && std::exchange(kind_, Kind::stopped) != Kind::stopped) {
    terminate_at_ = now;
    kill_at_ = std::min(kill_at_, now + time_to_obey_a_stop);
  }
  const bool terminates = !has_signalled_ && now >= terminate_at_;
  if (!terminates && now < kill_at_) return;
  kill_at_ = terminates ? std::min(kill_at_, now + time_to_obey) : never;
  has_signalled_ = true;
  for (const Post& post : posts_) {
    if (!post.running.empty())
      signals_.push_back(post.keeper.call<&RankKeeper::signal>(terminates ? SIGTERM : SIGKILL));
  }
}

void Attempt::leave_workplaces() {
  std::map<std::string, Ref<std::string>> asked;
  for (const Post& post : posts_) {
    if (displaced_.erase(post.share.node) > 0)
      asked[post.share.node] = post.keeper.call<&RankKeeper::leave>(request_.folders);
  }
  for (const auto& [node, answer] : asked) {
    try {
      if (const std::string folder = rt::get(answer); !folder.empty())
        print(true, fmt::format("note: the files that the ranks wrote on {} are in {}\n", node, folder));
    } catch (const ActorDied&) {
      // The report has that.
    }
  }
}

Ending Attempt::conclude() {
  for (const Ref<void>& signal : signals_) {
    try {
      rt::get(signal);
    } catch (const ActorDied&) {
      // The report has that.
    }
  }
  Ending ending{kind_};
  std::set<int> failed;
  if (!failures_.empty() && kind_ != Kind::stopped && kind_ != Kind::outgrown) {
    ending.report = write_report(failures_, stopped_);
    for (const RankFailure& failure : failures_) failed.insert(failure.rank);
  }
  transcript_.finish(failed, ending.report.quoted);
  leave_workplaces();
  return ending;
}

Ending Attempt::run(int restarts, const std::function<bool()>& is_outgrown) {
  if (!hire()) return {Kind::stopped};
  Meeting meeting{.restarts = restarts, .max_restarts = request_.max_restarts, .run_id = request_.run_id};
  const std::vector<HostRanks> hosts = meet(meeting);
  start(hosts, meeting);
  for (Instant next_check = Clock::now() + growth_check_interval;;) {
    std::vector<Ref<News>> awaited;
    for (const Post& post : posts_) {
      if (post.news) awaited.push_back(post.news);
    }
    if (awaited.empty()) return conclude();
    rt::wait(awaited, 1, tick);
    const std::vector<Ref<News>> ready = rt::wait(awaited, awaited.size(), 0).ready;
    for (const Ref<News>& news : ready) hear(*std::ranges::find(posts_, news, &Post::news));
    // From the first failure on, what is held may yet be the report's.
    transcript_.print_due(std::min(Clock::now(), first_failure_at_));
    std::fflush(stdout);
    if (kind_ == Kind::succeeded && Clock::now() >= next_check) {
      next_check = Clock::now() + growth_check_interval;
      const bool is_whole = std::ranges::all_of(
          posts_, [](const Post& post) { return std::ssize(post.running) == post.share.ranks; });
      if (is_whole && is_outgrown()) {
        kind_ = Kind::outgrown;
        terminate_at_ = Clock::now();
      }
    }
    stop_when_due();
  }
}

}  // namespace rt::gang
