#include "publications.hpp"

#include <unistd.h>

#include "run_files.hpp"

namespace rt::raylet {
namespace {

constexpr size_t complaints_per_job = 10;
constexpr size_t listed_runs = 1000;

}  // namespace

void Publications::add(JobId job, std::string_view bytes) {
  try {
    if (bytes.size() > Record::max_bytes) RecordReader::refuse();
    RecordReader record(bytes);
    const auto kind = static_cast<Record::Kind>(record.count(Record::histogram));
    if (kind < Record::run) RecordReader::refuse();
    if (kind >= Record::counter) return metrics_.add(job, kind, record);
    books_[job].add(kind, record, unix_time_ms());
    unsaved_.insert(job);
    if (!is_saving_) saving_ = keep_saving().eagerlyEvaluate(nullptr);
  } catch (const Failure& failure) {
    std::set<std::string>& said = complaints_[job];
    if (said.size() < complaints_per_job && said.insert(failure.what()).second)
      jobs_.notify(job, std::string("something that the job published is not kept: ") + failure.what());
  }
}

/// It waits for the disk, so that copies never pile up behind a slow one.
kj::Promise<void> Publications::keep_saving() {
  is_saving_ = !unsaved_.empty();
  if (!is_saving_) return kj::READY_NOW;
  return control_.after(save_delay)
      .then([this] {
        while (!unsaved_.empty()) save(*unsaved_.begin());
        return clerk_.ask([] { return ""; }).ignoreResult();
      })
      .then([this] { return keep_saving(); });
}

void Publications::save(JobId job) {
  if (unsaved_.erase(job) == 0) return;
  clerk_.post([path = run_file(home_, job), book = books_.at(job)] { write_runs(path, book); });
}

void Publications::on_job_ended(JobId job) {
  save(job);
  books_.erase(job);
  complaints_.erase(job);
  metrics_.on_job_ended(job, Clock::now());
}

void Publications::remove(JobId job) {
  if (books_.contains(job)) return;
  clerk_.post([path = run_file(home_, job)] { ::unlink(path.c_str()); });
}

kj::Promise<std::string> Publications::runs(JobId job) {
  if (job == JobId{}) {
    while (!unsaved_.empty()) save(*unsaved_.begin());
    return clerk_.ask([home = home_] { return list_runs(home, listed_runs).dump(); });
  }
  save(job);
  return clerk_.ask([path = run_file(home_, job)] { return read_runs(path); });
}

}  // namespace rt::raylet
