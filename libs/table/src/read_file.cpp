#include "prefault.hpp"

#include <rt/table/parts.hpp>
#include <table/read_file.hpp>
#include <table/words.hpp>

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace rt::table::internal {
namespace {

[[noreturn]] void fail(const std::string& path) {
  throw Error(cat({"cannot read ", path, ": ", std::generic_category().message(errno)}));
}

}  // namespace

void check_input_size(std::string_view source, std::size_t bytes) {
  if (bytes <= max_file_bytes) return;
  throw Error(cat({source, " is larger than the limit of ", std::to_string(max_file_bytes >> 30),
                   " GiB; use a sample of its rows"}));
}

std::vector<std::string> expand_pattern(const std::string& path) {
  if (path.find_first_of("*?[") == std::string::npos) return {path};
  std::vector<std::string> paths = find_parts(path);
  if (paths.empty()) throw Error(cat({"no file matches ", path}));
  return paths;
}

std::string read_file(const std::string& path) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), close);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail(path);
  if (S_ISDIR(status.st_mode))
    throw Error(
        cat({"cannot read ", path, ": Is a directory; name the parts in it, as in '", path, "/*.csv'"}));
  check_input_size(path, status.st_size);

  // One byte more than the file shows its end in the first read. A pipe has no size, so the buffer grows.
  constexpr std::size_t min_buffer_bytes = 1 << 16;
  const std::size_t expected = std::max<std::size_t>(status.st_size + 1, min_buffer_bytes);
  std::string bytes;
  bytes.reserve(expected);
  prefault(bytes.data(), expected);
  bytes.resize(expected);
  std::size_t filled = 0;
  while ((filled += std::fread(&bytes[filled], 1, bytes.size() - filled, file.get())) == bytes.size()) {
    check_input_size(path, filled);
    bytes.resize(std::min(2 * filled, max_file_bytes + 1));
  }
  if (std::ferror(file.get()) != 0) fail(path);
  bytes.resize(filled);
  return bytes;
}

}  // namespace rt::table::internal

std::vector<std::string> rt::table::find_parts(const std::string& pattern) {
  if (access(pattern.c_str(), F_OK) == 0) return {pattern};
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> cleanup(&found, globfree);
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) != 0) return {};
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::sort(paths.begin(), paths.end());
  return paths;
}
