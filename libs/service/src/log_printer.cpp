#include "service/log_printer.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "service/terminal_text.hpp"

namespace rt::service {

void LogPrinter::print(Instant now, const std::vector<LogRecord>& records) {
  while (!oldest_first_.empty() && next_due() <= now) close_oldest();
  for (const LogRecord& record : records) {
    if (record.source == LogSource::worker) {
      print_worker(now, record);
    } else if (!record.text.empty()) {
      std::string& out = buffer_for(record.stream);
      out += record.text;
      if (record.source == LogSource::rt && out.back() != '\n') out += '\n';
    }
  }
  flush();
}

Instant LogPrinter::next_due() const {
  return oldest_first_.empty() ? never : oldest_first_.front()->second.due;
}

void LogPrinter::print_worker(Instant now, const LogRecord& record) {
  const std::string prefix =
      fmt::format("({} pid={} node={}) ", record.function.empty() ? "worker" : printable(record.function),
                  record.pid, number(record.node));
  for (std::string_view rest = record.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (folding_ == Folding::on && fold(now, record, prefix, line)) continue;
    buffer_for(record.stream).append(prefix).append(line).push_back('\n');
  }
}

/// True if the line was counted, and so is not to be printed.
bool LogPrinter::fold(Instant now, const LogRecord& record, std::string_view prefix, std::string_view line) {
  const Process process{record.node, record.pid};
  const auto [entry, is_new] =
      open_.try_emplace(fmt::format("{}{}\n{}", static_cast<int>(record.stream), record.function, line));
  OpenLine& open = entry->second;
  if (is_new) {
    open = {.due = now + fold_window, .first = process, .stream = record.stream};
    open_bytes_ += entry->first.size();
    oldest_first_.push_back(&*entry);
    while (oldest_first_.size() > max_open_lines || open_bytes_ > max_open_bytes) close_oldest();
    return false;
  }
  if (process == open.first) return false;
  if (open.repeats++ == 0) open.sample.append(prefix).append(line);
  open.others.insert(process);
  return true;
}

void LogPrinter::close_oldest() {
  const auto closed = open_.extract(oldest_first_.front()->first);
  oldest_first_.pop_front();
  open_bytes_ -= closed.key().size();
  const OpenLine& line = closed.mapped();
  if (line.repeats == 0) return;
  buffer_for(line.stream) +=
      fmt::format("{} [repeated {} by {}]\n", line.sample, counted(line.repeats, "time"),
                  counted(line.others.size(), "other worker"));
}

/// The streams often lead to one terminal, so the order between them is kept.
std::string& LogPrinter::buffer_for(LogStream stream) {
  if (stream != buffered_stream_) flush();
  buffered_stream_ = stream;
  return buffer_;
}

void LogPrinter::flush() {
  if (!buffer_.empty()) sink_(buffered_stream_, buffer_);
  buffer_.clear();
}

}  // namespace rt::service
