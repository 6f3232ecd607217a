#pragma once

#include <string>
#include <string_view>

namespace rt::dashboard {

/// Makes the folder `path`, which must not exist, of a zip's files and folders, with their modes. It writes
/// nowhere else, and no more than a working folder may hold, whatever the zip says of itself. Throws a
/// Failure that names the entry at fault, and leaves what it had written.
void unzip(std::string_view zip, const std::string& path);

}  // namespace rt::dashboard
