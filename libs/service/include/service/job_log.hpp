/// A job's output on disk, at Home::job_log. docs/storage.md gives the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/job.hpp"
#include "base/limits.hpp"

namespace rt::service {

/// Longer text is split over several records.
inline constexpr size_t max_record_text_bytes = limits::mib;
inline constexpr size_t default_log_read_bytes = limits::mib;

/// Appends to one log. Others may read the file meanwhile.
class JobLogWriter {
 public:
  /// Starts the file afresh. Throws a Failure if it cannot.
  explicit JobLogWriter(const std::string& path, uint64_t limit_bytes = limits::job_log_bytes);
  ~JobLogWriter() { flush(); }

  /// Buffers a record. At the size limit it adds a last one that says so. From then on, and after a failed
  /// write, it returns false and keeps nothing.
  bool append(const LogRecord& record);
  /// Hands what is buffered to the kernel, where readers see it. False if that failed, as on a full disk.
  bool flush();
  /// The offset after the last record that was flushed.
  uint64_t size() const { return flushed_bytes_; }

 private:
  Fd file_;
  std::string buffer_;
  uint64_t limit_bytes_;
  uint64_t flushed_bytes_ = 0;
  bool closed_ = false;
};

/// Records, and where to go on reading.
struct LogPage {
  std::vector<LogRecord> records;
  uint64_t next_offset = 0;
};

/// Reads about `max_bytes` from `offset`, which is 0 or an earlier `next_offset`. No records means the end:
/// a missing file is empty, and a torn last record is left for later. Throws a Failure on another format.
LogPage read_job_log(const std::string& path, uint64_t offset, size_t max_bytes = default_log_read_bytes);

/// The start of a record about `bytes` before `end`, or 0. Records have no marks between them, so it takes
/// the place from which the most sound records lead to `end`.
uint64_t log_offset_before(const std::string& path, uint64_t end, size_t bytes);

/// Adds `record` to `bytes` as it is framed in the file.
void encode_log_record(const LogRecord& record, std::string& bytes);
/// Decodes the whole records at the start of `bytes`; `next_offset` is where they end.
LogPage decode_log_records(std::string_view bytes);

}  // namespace rt::service
