/// The one message that a starting process sends to its parent, over a pipe that it then closes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/time.hpp"

namespace rt::service {

/// How long a service may take to become ready.
inline constexpr Duration start_timeout = 60s;

/// What came through the pipe.
struct Report {
  /// `silent` means that the process died before it could say why.
  enum class Kind : uint8_t { ready, failed, silent, late };
  Kind kind = Kind::silent;
  std::string message;
};

/// Both close the pipe, and do nothing if it is closed already. False if nobody was there to read it.
bool report_ready(Fd& pipe, std::string_view message = "");
bool report_failure(Fd& pipe, std::string_view message);

Report read_report(const Fd& pipe, Instant deadline);

}  // namespace rt::service
