#pragma once

#include <map>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "record_reader.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {

/// The counters, gauges and histograms of the jobs whose home is here, summed over their processes.
class UserMetrics {
 public:
  static constexpr size_t max_series_per_job = 2000;
  static constexpr size_t max_series = 10'000;
  /// So that a scrape sees a job's last values, even if it ran between two.
  static constexpr Duration afterlife = 5min;

  /// Throws a Failure that says why the record is not kept.
  void add(JobId job, Record::Kind kind, RecordReader& record);
  void on_job_ended(JobId job, Instant now);
  void write(proto::Raylet::MetricsResults::Builder results, Instant now);

 private:
  using Labels = std::map<std::string, std::string>;
  struct Amounts {
    std::vector<double> buckets;
    double value = 0;
  };
  struct Family {
    Record::Kind kind;
    std::string help;
    std::vector<double> bounds;
    std::map<Labels, Amounts> series;
  };
  struct OfJob {
    std::map<std::string, Family> families;
    size_t series = 0;
    Instant expiry = never;
  };

  void make_room(const OfJob& job);
  void forget_until(Instant now);

  std::map<JobId, OfJob> jobs_;
  size_t series_ = 0;
};

}  // namespace rt::raylet
