#pragma once

#include <string>
#include <vector>

namespace rt::cli {

/// Whether the file itself includes <rt/torch.hpp>.
bool includes_libtorch(const std::string& source);

/// For the libtorch in RT_TORCH_DIR, or else where rt's own build looked. Throws a Failure if there is none.
std::vector<std::string> libtorch_flags();

}  // namespace rt::cli
