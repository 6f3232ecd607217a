#include "log_lines.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/time.hpp"
#include "service/job_log.hpp"

namespace rt::raylet {
namespace {

constexpr size_t page_bytes = 64 * limits::kib;
/// One long record can make a page this large. In a damaged log, no start may be found within reach.
constexpr size_t most_page_bytes = 3 * service::max_record_text_bytes;
/// A search answers by then, with the offset to go on from.
constexpr Duration search_time = 100ms;
constexpr size_t matches_per_answer = 1000;

std::string lowered(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

Json describe(const LogRecord& record, std::string_view text) {
  constexpr std::array sources{"driver", "worker", "rt"};
  return Json::object()
      .set("source", sources.at(static_cast<size_t>(record.source)))
      .set("stream", record.stream == LogStream::out ? "out" : "err")
      .set("function", record.function)
      .set("pid", record.pid)
      .set("node", number(record.node))
      .set("text", text);
}

/// The driver's lines may span records, so each of its streams carries an unfinished one.
class Search {
 public:
  explicit Search(const std::string& text) : wanted_(lowered(text)) {}

  void add(const LogRecord& record) {
    if (record.source != LogSource::driver) return match(record, record.text);
    LogRecord& open = open_.at(static_cast<size_t>(record.stream));
    const std::string text = open.text + record.text;
    const size_t whole = text.size() > service::max_record_text_bytes ? text.size() : text.rfind('\n') + 1;
    match(record, text.substr(0, whole));
    open = {record.stream, record.source, record.function, record.pid, record.node, text.substr(whole)};
  }
  bool is_full() const { return found_.size() >= matches_per_answer; }
  bool is_between_lines() const { return open_[0].text.empty() && open_[1].text.empty(); }
  Json::Array finish() {
    for (const LogRecord& open : open_) match(open, open.text);
    return std::move(found_);
  }

 private:
  void match(const LogRecord& record, const std::string& text) {
    const std::string folded = lowered(text);
    for (size_t at = folded.find(wanted_); at != std::string::npos; at = folded.find(wanted_, at)) {
      const size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
      const size_t end = std::min(text.find('\n', at), text.size());
      found_.push_back(describe(record, text.substr(start, end - start) + "\n"));
      at = end + 1;
    }
  }

  std::string wanted_;
  std::array<LogRecord, 2> open_;
  Json::Array found_;
};

Json::Array search(const std::string& path, const std::string& text, uint64_t& offset) {
  Search search(text);
  const Instant deadline = Clock::now() + search_time;
  // It stops within a line only if none ends in as long again.
  while (Clock::now() < deadline + (search.is_between_lines() ? 0s : search_time) && !search.is_full()) {
    const service::LogPage page = service::read_job_log(path, offset, page_bytes);
    if (page.records.empty()) break;
    for (const LogRecord& record : page.records) search.add(record);
    offset = page.next_offset;
  }
  return search.finish();
}

}  // namespace

Json read_lines(const std::string& path, const LineQuery& query) {
  std::error_code missing;
  const uint64_t file_bytes = std::filesystem::file_size(path, missing);
  const uint64_t size = missing ? 0 : file_bytes;
  const uint64_t end = std::min(query.offset, size);
  const uint64_t start = query.is_backwards ? service::log_offset_before(path, end, page_bytes) : end;
  uint64_t next = start;
  Json::Array lines;
  if (!query.search.empty()) {
    lines = search(path, query.search, next);
  } else {
    const uint64_t wanted = query.is_backwards ? std::min(end - start, most_page_bytes) : page_bytes;
    const service::LogPage page = service::read_job_log(path, start, wanted);
    for (const LogRecord& record : page.records) lines.push_back(describe(record, record.text));
    next = page.next_offset;
  }
  Json answer = Json::object().set("offset", start).set("next_offset", next).set("size", size);
  answer.set("lines", std::move(lines));
  return answer;
}

}  // namespace rt::raylet
