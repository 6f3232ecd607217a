#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "service/home.hpp"
#include "service/job_log.hpp"

namespace rt::raylet {

/// The logs of the running jobs. Any thread may use it.
class JobLogs {
 public:
  /// `on_growth` is called on the writer's thread when a log has more to read.
  JobLogs(service::Home home, std::function<void(JobId)> on_growth);

  /// Throws a Failure if the file cannot be made.
  void open(JobId job);
  void append(JobId job, const std::vector<LogRecord>& records);
  /// False if some output could not be kept.
  bool close(JobId job);

  std::string path(JobId job) const { return home_.job_log(job); }

 private:
  struct Log {
    explicit Log(const std::string& path) : writer(path) {}
    service::JobLogWriter writer;
    bool is_whole = true;
  };

  service::Home home_;
  std::function<void(JobId)> on_growth_;
  std::mutex mutex_;
  std::map<JobId, Log> logs_;
};

}  // namespace rt::raylet
