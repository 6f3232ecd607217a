#include "service/job_log.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::service {
namespace {

/// The last two characters before the line's end are the format's version.
constexpr std::string_view file_header = "rtlog01\n";
constexpr size_t flush_at_bytes = 256 * limits::kib;

/// What precedes a record's function and text.
struct Frame {
  uint32_t text_bytes;
  uint16_t function_bytes;
  LogStream stream;
  LogSource source;
  uint32_t pid;
  NodeId node;
};
static_assert(sizeof(Frame) == 16 && std::endian::native == std::endian::little);

constexpr size_t max_record_bytes = sizeof(Frame) + limits::name_bytes + max_record_text_bytes;

bool is_sound(const Frame& frame) {
  return frame.text_bytes > 0 && frame.text_bytes <= max_record_text_bytes &&
         frame.function_bytes <= limits::name_bytes && frame.stream <= LogStream::err &&
         frame.source <= LogSource::rt;
}

std::string read_at(const Fd& file, const std::string& path, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  const ssize_t count = ::pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
  if (count < 0) fail_with_errno("cannot read " + path);
  bytes.resize(count);
  return bytes;
}

/// Where the longest chain of whole records starts that leads to the end of `bytes`, or to a torn record
/// there.
std::optional<size_t> first_record(std::string_view bytes) {
  // The second half of a frame can pass for the start of one, but then has text for its pid.
  constexpr uint32_t largest_pid = 1 << 22;
  constexpr int32_t no_chain = -1;
  std::vector<int32_t> chain(bytes.size() + 1, 0);
  std::optional<size_t> first;
  for (size_t end = bytes.size(); end >= sizeof(Frame); --end) {
    const size_t at = end - sizeof(Frame);
    Frame frame{};
    std::memcpy(&frame, &bytes[at], sizeof frame);
    const size_t next = end + frame.function_bytes + frame.text_bytes;
    if (!is_sound(frame) || frame.pid > largest_pid) {
      chain[at] = no_chain;
    } else if (next <= bytes.size()) {
      chain[at] = chain[next] == no_chain ? no_chain : chain[next] + 1;
    }
    if (chain[at] > (first ? chain[*first] : 0)) first = at;
  }
  return first;
}

}  // namespace

uint64_t log_offset_before(const std::string& path, uint64_t end, size_t bytes) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  for (const size_t reach : {bytes, 2 * max_record_bytes}) {
    if (!file || end <= reach + file_header.size()) return 0;
    if (const std::optional<size_t> first = first_record(read_at(file, path, end - reach, reach)))
      return end - reach + *first;
  }
  return 0;
}

void encode_log_record(const LogRecord& record, std::string& bytes) {
  const std::string_view function = std::string_view(record.function).substr(0, limits::name_bytes);
  for (size_t at = 0; at < record.text.size(); at += max_record_text_bytes) {
    const std::string_view text = std::string_view(record.text).substr(at, max_record_text_bytes);
    const Frame frame{static_cast<uint32_t>(text.size()),
                      static_cast<uint16_t>(function.size()),
                      record.stream,
                      record.source,
                      record.pid,
                      record.node};
    bytes.append(reinterpret_cast<const char*>(&frame), sizeof frame).append(function).append(text);
  }
}

LogPage decode_log_records(std::string_view bytes) {
  LogPage page;
  while (bytes.size() >= sizeof(Frame)) {
    Frame frame{};
    std::memcpy(&frame, bytes.data(), sizeof frame);
    const size_t size = sizeof frame + frame.function_bytes + frame.text_bytes;
    if (!is_sound(frame) || size > bytes.size()) break;
    page.records.push_back({.stream = frame.stream,
                            .source = frame.source,
                            .function = std::string(bytes.substr(sizeof frame, frame.function_bytes)),
                            .pid = frame.pid,
                            .node = frame.node,
                            .text = std::string(bytes.substr(size - frame.text_bytes, frame.text_bytes))});
    bytes.remove_prefix(size);
    page.next_offset += size;
  }
  return page;
}

JobLogWriter::JobLogWriter(const std::string& path, uint64_t limit_bytes)
    : file_(Fd::checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600),
                        "cannot write " + path)),
      buffer_(file_header),
      limit_bytes_(limit_bytes) {
  if (!flush()) fail_with_errno("cannot write " + path);
}

bool JobLogWriter::append(const LogRecord& record) {
  if (closed_) return false;
  const size_t before = buffer_.size();
  encode_log_record(record, buffer_);
  if (flushed_bytes_ + buffer_.size() <= limit_bytes_) return buffer_.size() < flush_at_bytes || flush();
  buffer_.resize(before);
  encode_log_record(
      {.stream = LogStream::err,
       .source = LogSource::rt,
       .text = fmt::format("warning: the job's log has reached its limit of {}; the rest is not kept\n",
                           format_bytes(limit_bytes_))},
      buffer_);
  flush();
  closed_ = true;
  return false;
}

bool JobLogWriter::flush() {
  const bool written = write_all(file_.get(), buffer_);
  // Nothing may follow a record that was written in part.
  if (!written) closed_ = true;
  if (written) flushed_bytes_ += buffer_.size();
  buffer_.clear();
  return written;
}

LogPage read_job_log(const std::string& path, uint64_t offset, size_t max_bytes) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return {.next_offset = offset};
  struct stat info {};
  if (!file || ::fstat(file.get(), &info) != 0) fail_with_errno("cannot read " + path);
  const uint64_t start = std::max<uint64_t>(offset, file_header.size());
  const auto file_bytes = static_cast<uint64_t>(info.st_size);
  if (start >= file_bytes) return {.next_offset = offset};
  if (read_at(file, path, 0, file_header.size()) != file_header) {
    throw Failure(fmt::format("{} is not a job log that this release of rt can read", path));
  }
  const auto decode = [&](uint64_t size) {
    return decode_log_records(read_at(file, path, start, std::min(size, file_bytes - start)));
  };
  LogPage page = decode(max_bytes);
  if (page.records.empty()) page = decode(max_record_bytes);
  page.next_offset += start;
  return page;
}

}  // namespace rt::service
