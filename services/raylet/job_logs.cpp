#include "job_logs.hpp"

namespace rt::raylet {
namespace {

constexpr size_t max_tail_bytes = 4 * limits::kib;
constexpr size_t max_tail_lines = 20;

std::string_view end_of(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), max_tail_bytes));
}

void extend_tail(std::string& tail, std::string_view text) {
  tail += end_of(text);
  if (tail.size() > 2 * max_tail_bytes) tail = end_of(tail);
}

}  // namespace

JobLogs::JobLogs(service::Home home, std::function<void(JobId)> on_growth)
    : home_(std::move(home)), on_growth_(std::move(on_growth)) {}

void JobLogs::open(JobId job) {
  const std::lock_guard lock(mutex_);
  logs_.try_emplace(job, path(job));
}

void JobLogs::open_outbound(JobId job) {
  const std::lock_guard lock(mutex_);
  outbound_.try_emplace(job);
}

std::string JobLogs::take_outbound(JobId job) {
  const std::lock_guard lock(mutex_);
  const auto found = outbound_.find(job);
  return found == outbound_.end() ? "" : std::exchange(found->second, {});
}

void JobLogs::append(JobId job, const std::vector<LogRecord>& records) {
  if (records.empty()) return;
  const std::lock_guard lock(mutex_);
  if (const auto outbound = outbound_.find(job); outbound != outbound_.end()) {
    std::string& bytes = outbound->second;
    if (bytes.size() > max_outbound_bytes) return;
    if (bytes.empty()) on_growth_(job);
    for (const LogRecord& record : records) service::encode_log_record(record, bytes);
    return;
  }
  const auto found = logs_.find(job);
  if (found == logs_.end()) return;
  Log& log = found->second;
  const uint64_t size_before = log.writer.size();
  for (const LogRecord& record : records) {
    log.is_whole &= log.writer.append(record);
    extend_tail(log.tail, record.text);
  }
  log.is_whole &= log.writer.flush();
  if (log.writer.size() > size_before) on_growth_(job);
}

std::string JobLogs::last_output(JobId job) {
  const std::lock_guard lock(mutex_);
  const auto found = logs_.find(job);
  if (found == logs_.end()) return "";
  const std::string_view text = end_of(found->second.tail);
  size_t lines = 0;
  for (size_t start = text.size(); start-- > 1;) {
    if (text[start - 1] == '\n' && ++lines == max_tail_lines) return std::string(text.substr(start));
  }
  return std::string(text);
}

bool JobLogs::close(JobId job) {
  const std::lock_guard lock(mutex_);
  outbound_.erase(job);
  const auto log = logs_.extract(job);
  return log.empty() || log.mapped().is_whole;
}

}  // namespace rt::raylet
