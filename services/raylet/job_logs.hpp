#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "service/home.hpp"
#include "service/job_log.hpp"

namespace rt::raylet {

/// Where jobs' output goes: to a log if their home is here, and otherwise on its way there. Any thread may
/// use it.
class JobLogs {
 public:
  /// Output that the hot thread has not yet taken is dropped past this.
  static constexpr size_t max_outbound_bytes = 64 * limits::mib;

  /// `on_growth` is called on the writer's thread when a log has more to read, or there is output to take.
  JobLogs(service::Home home, std::function<void(JobId)> on_growth);

  /// Throws a Failure if the file cannot be made.
  void open(JobId job);
  /// For a job whose home is elsewhere.
  void open_outbound(JobId job);
  void append(JobId job, const std::vector<LogRecord>& records);
  /// Encoded records, which are empty for a job whose home is here.
  std::string take_outbound(JobId job);
  /// The last lines of an open log.
  std::string last_output(JobId job);
  /// False if some output could not be kept.
  bool close(JobId job);

  std::string path(JobId job) const { return home_.job_log(job); }

 private:
  struct Log {
    explicit Log(const std::string& path) : writer(path) {}
    service::JobLogWriter writer;
    bool is_whole = true;
    /// The latest text, so that nobody has to read the whole file to find it.
    std::string tail;
  };

  service::Home home_;
  std::function<void(JobId)> on_growth_;
  std::mutex mutex_;
  std::map<JobId, Log> logs_;
  std::map<JobId, std::string> outbound_;
};

}  // namespace rt::raylet
