#pragma once

#include <map>

#include "engine.hpp"
#include "file_cache.hpp"
#include "service/home.hpp"

namespace rt::raylet {

/// What each job that has a part on this node needs here: its library, a folder and an environment.
class JobSites {
 public:
  JobSites(Engine& engine, FileCache& cache, const std::string& scratch_folder, service::Home home);

  /// Begins to fetch. Once the result has been called, and unless the job is cleared first, it goes on and
  /// answers with `on_job_prepared`.
  [[nodiscard]] std::function<void()> prepare(JobId job, const node::JobSpec& spec);
  bool has(JobId job) const { return sites_.contains(job); }
  /// For a job that has no process left here.
  void clear(JobId job);

 private:
  struct Site {
    JobId job{};
    node::JobSetting setting;
    FileCache::Hold library;
    /// Null unless there are files to unpack.
    FileCache::Hold archive;
    /// The folder is made for the job, and goes with it.
    bool owns_folder = false;
  };
  using SitePtr = std::shared_ptr<Site>;
  using Step = void (JobSites::*)(const SitePtr&);

  /// Goes on with `step`, unless there is an error or the site has been cleared.
  FileCache::Then then(const SitePtr& site, Step step);
  void await_library(const SitePtr& site);
  void await_archive(const SitePtr& site);
  void furnish(const SitePtr& site);
  void answer(const SitePtr& site);

  Engine& engine_;
  FileCache& cache_;
  std::string folder_;
  service::Home home_;
  std::string host_;
  Instant started_at_ = Clock::now();
  std::map<JobId, SitePtr> sites_;
};

}  // namespace rt::raylet
