/// What is behind rt::metrics: numbers that any thread updates, and a thread that sends them when they
/// change.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <rt/api/record.hpp>
#include <thread>
#include <vector>

namespace rt::detail {

/// One metric with one set of labels, in one process.
struct Meter {
  Meter(Record::Kind type, Record start, std::vector<double> limits)
      : kind(type), heading(std::move(start)), bounds(std::move(limits)), buckets(bounds.size() + 1) {}

  /// Takes what was added since the last time, so that the home node can sum over processes.
  Record take() {
    Record record = heading;
    if (kind == Record::histogram) {
      for (std::atomic<uint64_t>& bucket : buckets) record.number(static_cast<double>(bucket.exchange(0)));
    }
    return record.number(kind == Record::gauge ? value.load() : value.exchange(0));
  }

  const Record::Kind kind;
  /// All of a record but its amounts.
  const Record heading;
  const std::vector<double> bounds;
  std::vector<std::atomic<uint64_t>> buckets;
  std::atomic<double> value{0};
  std::atomic<bool> has_changed{false};
};

class Meters {
 public:
  static constexpr size_t max_meters = 1000;

  /// Never destroyed, since the job's own globals may count until the process ends.
  static Meters& of_process() {
    static auto* const instance = new Meters;
    return *instance;
  }

  Meter& find(Record::Kind kind, const Record& heading, const std::vector<double>& bounds) {
    const std::lock_guard lock(mutex_);
    if (const auto found = meters_.find(heading.bytes()); found != meters_.end()) return *found->second;
    if (meters_.size() == max_meters)
      throw InvalidArgument("a process may have 1000 metrics, counting each set of labels as one");
    return *(meters_[heading.bytes()] = std::make_unique<Meter>(kind, heading, bounds));
  }

  static void mark(Meter& meter) {
    if (!meter.has_changed.load() && !meter.has_changed.exchange(true)) of_process().wake();
  }

  /// False if nothing can be sent.
  bool flush() {
    // A global initialiser or a forked child has nobody to send to, and the child may find the lock taken.
    rt_context context{};
    context.size = sizeof context;
    if (rt_get_context(&context) != RT_OK) return false;
    const std::lock_guard lock(mutex_);
    for (const auto& [key, meter] : meters_) {
      if (meter->has_changed.exchange(false)) meter->take().publish();
    }
    return true;
  }

 private:
  void wake() {
    if (!has_sender_.exchange(true)) {
      std::atexit([] { of_process().flush(); });
      std::thread([this] { send_forever(); }).detach();
    }
    is_due_.store(1);
    is_due_.notify_one();
  }

  [[noreturn]] void send_forever() {
    while (true) {
      is_due_.wait(0);
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      is_due_.store(0);
      if (!flush()) is_due_.store(1);
    }
  }

  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Meter>> meters_;
  std::atomic<bool> has_sender_{false};
  std::atomic<int> is_due_{0};
};

}  // namespace rt::detail
