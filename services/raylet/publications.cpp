#include "publications.hpp"

#include <unistd.h>

#include "base/log.hpp"
#include "off_thread.hpp"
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
    save_later();
  } catch (const Failure& failure) {
    std::set<std::string>& said = complaints_[job];
    if (said.size() < complaints_per_job && said.insert(failure.what()).second)
      jobs_.notify(job, std::string("something that the job published is not kept: ") + failure.what());
  }
}

void Publications::save_later() {
  if (std::exchange(is_saving_, true)) return;
  auto save_all = [this] {
    while (!unsaved_.empty()) save(*unsaved_.begin());
    staff_.on_disk([] {},
                   [this](const std::string&) {
                     is_saving_ = false;
                     if (!unsaved_.empty()) save_later();
                   });
  };
  timer_ = control_.after(save_delay).then(kj::mv(save_all)).eagerlyEvaluate(nullptr);
}

void Publications::save(JobId job) {
  if (unsaved_.erase(job) == 0) return;
  const auto book = std::make_shared<const RunBook>(books_.at(job));
  staff_.on_disk([path = run_file(home_, job), book] { write_runs(path, *book); },
                 [](const std::string& error) {
                   if (!error.empty()) log_warning(error);
                 });
}

void Publications::on_job_ended(JobId job) {
  save(job);
  books_.erase(job);
  complaints_.erase(job);
  metrics_.on_job_ended(job, Clock::now());
}

void Publications::remove(JobId job) {
  staff_.on_disk([path = run_file(home_, job)] { ::unlink(path.c_str()); }, nullptr);
}

kj::Promise<std::string> Publications::runs(JobId job) {
  if (job == JobId{}) {
    while (!unsaved_.empty()) save(*unsaved_.begin());
    return off_thread(staff_, [home = home_] { return list_runs(home, listed_runs).dump(); });
  }
  save(job);
  return off_thread(staff_, [path = run_file(home_, job)] { return read_runs(path); });
}

}  // namespace rt::raylet
