/// What `rt run` makes of the flags of horovodrun and torchrun.
#pragma once

#include <string>

namespace rt::cli {

/// rt's name for a flag that has several, or that was typed with underscores.
std::string respell_flag(const std::string& flag);

/// Whose flag it is, and what to do without it.
std::string advice_on_flag(const std::string& flag);

}  // namespace rt::cli
