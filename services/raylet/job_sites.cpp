#include "job_sites.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "job_family.hpp"
#include "machine/machine.hpp"
#include "service/host.hpp"
#include "service/process.hpp"
#include "service/working_dir.hpp"

namespace rt::raylet {
namespace {

/// A look for other raylets reads all of /proc, and the one that was taken at the start is good for this
/// long.
constexpr Duration host_check_lifetime = 1s;

void make_folder(const std::string& folder, const std::string& archive) {
  if (!archive.empty()) return service::unpack_folder(read_file(archive), folder);
  if (::mkdir(folder.c_str(), 0700) != 0) fail_with_errno("cannot make " + folder);
}

}  // namespace

JobSites::JobSites(Engine& engine, FileCache& cache, const std::string& scratch_folder, service::Home home)
    : engine_(engine),
      cache_(cache),
      folder_(scratch_folder),
      home_(std::move(home)),
      host_(service::host_key()) {}

std::function<void()> JobSites::prepare(JobId job, const node::JobSpec& given) {
  const node::JobSpec spec = without_family(given);
  if (sites_.empty()) engine_.staff().watch_memory(true);
  const bool is_submitters_host = spec.submitter_host == host_;
  const auto site = std::make_shared<Site>(Site{.job = job, .owns_folder = !is_submitters_host});
  sites_[job] = site;
  site->library = cache_.hold(spec.library_hash, library_suffix);
  if (site->owns_folder && !spec.files_hash.empty())
    site->archive = cache_.hold(spec.files_hash, archive_suffix);

  node::JobSetting& setting = site->setting;
  setting.library = site->library->path;
  setting.directory = is_submitters_host ? spec.directory : fmt::format("{}/job-{}", folder_, number(job));
  setting.environment = is_submitters_host ? spec.environment : service::current_environment();
  if (site->owns_folder) set_variable(setting.environment, "PWD=" + setting.directory);
  for (const std::string& entry : spec.variables) set_variable(setting.environment, entry);
  if (site->owns_folder) lead_to_this_node(setting.environment, spec, home_);
  return [go_on = then(site, &JobSites::await_library)] { go_on(""); };
}

void JobSites::await_library(const SitePtr& site) {
  FileCache::when_written(site->library, then(site, &JobSites::await_archive));
}

FileCache::Then JobSites::then(const SitePtr& site, Step step) {
  // Weak, since the site holds the files that hold this.
  return [this, step, job = site->job, weak = std::weak_ptr(site)](const std::string& error) {
    const auto found = sites_.find(job);
    if (found == sites_.end() || found->second != weak.lock()) return;
    found->second->setting.error = error;
    error.empty() ? (this->*step)(found->second) : answer(found->second);
  };
}

void JobSites::await_archive(const SitePtr& site) {
  site->archive ? FileCache::when_written(site->archive, then(site, &JobSites::furnish)) : furnish(site);
}

void JobSites::furnish(const SitePtr& site) {
  const bool checks_host = Clock::now() - started_at_ > host_check_lifetime;
  if (!checks_host && !site->owns_folder) return answer(site);
  // The hot thread leaves the setting alone until the disk has answered.
  const auto work = [site, checks_host, archive = site->archive ? site->archive->path : ""] {
    site->setting.shares_host = checks_host && machine::other_raylets_run();
    if (site->owns_folder) make_folder(site->setting.directory, archive);
  };
  engine_.staff().on_disk(work, then(site, &JobSites::answer));
}

void JobSites::answer(const SitePtr& site) {
  engine_.tell([&](node::Node& node, Instant now) { node.on_job_prepared(now, site->job, site->setting); });
}

void JobSites::clear(JobId job) {
  const auto found = sites_.find(job);
  if (found == sites_.end()) return;
  if (const Site& site = *found->second; site.owns_folder)
    engine_.staff().on_disk([folder = site.setting.directory] { service::remove_tree(folder); }, nullptr);
  sites_.erase(found);
  cache_.trim();
  if (sites_.empty()) engine_.staff().watch_memory(false);
}

}  // namespace rt::raylet
