#include "service/report.hpp"

#include <unistd.h>

#include <array>
#include <climits>

#include "service/process.hpp"

namespace rt::service {
namespace {

constexpr char ready_mark = '+';
constexpr char failure_mark = '-';
/// A pipe delivers this much in one piece.
constexpr size_t max_report_bytes = PIPE_BUF;

bool send(Fd& pipe, char mark, std::string_view message) {
  const Fd closing = std::move(pipe);
  return closing && write_all(closing.get(), mark + std::string(message.substr(0, max_report_bytes - 1)));
}

}  // namespace

bool report_ready(Fd& pipe, std::string_view message) { return send(pipe, ready_mark, message); }
bool report_failure(Fd& pipe, std::string_view message) { return send(pipe, failure_mark, message); }

Report read_report(const Fd& pipe, Instant deadline) {
  if (!wait_readable(pipe.get(), deadline)) return {Report::Kind::late};
  std::array<char, max_report_bytes> bytes;
  const ssize_t count = ::read(pipe.get(), bytes.data(), bytes.size());
  if (count <= 0) return {Report::Kind::silent};
  return {bytes[0] == ready_mark ? Report::Kind::ready : Report::Kind::failed,
          std::string(&bytes[1], count - 1)};
}

}  // namespace rt::service
