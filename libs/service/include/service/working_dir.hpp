/// A job's `--working-dir` as one opaque archive, which is shipped and cached by its hash.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/limits.hpp"

namespace rt::service {

inline constexpr size_t max_archive_bytes = 256 * limits::mib;
inline constexpr size_t max_archive_entries = 100'000;

/// Packs files, folders and symbolic links with their modes. It leaves out whatever is named `.git`, and
/// sockets, pipes and devices. Equal content gives equal bytes. Throws a Failure that names the limit or
/// file.
std::string pack_folder(const std::string& path);

/// Makes the folder `path`, which must not exist, and writes nowhere else whatever the archive says.
/// Throws a Failure on a damaged archive or one of another version.
void unpack_folder(std::string_view archive, const std::string& path);

}  // namespace rt::service
