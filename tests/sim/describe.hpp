/// Messages and nodes as a line or two of a trace.
#pragma once

#include <string>

#include "base/bytes.hpp"
#include "control/talk.hpp"

namespace rt::sim {

class Host;

std::string describe_up(Bytes message);
std::string describe_down(Bytes message);
std::string describe_frame(std::string_view bytes);
std::string describe(const control::talk::Question& question);
std::string describe(const control::talk::Answer& answer);
/// What its processes wait for, and what it has not finished.
std::string describe(const Host& host);

}  // namespace rt::sim
