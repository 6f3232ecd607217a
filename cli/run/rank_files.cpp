#include "run/rank_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>

#include "base/failure.hpp"
#include "service/process.hpp"
#include "support/output.hpp"

namespace rt::cli {

RankFiles::RankFiles(std::string folder) : folder_(std::move(folder)) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error)
    throw Failure(
        fmt::format("cannot make the folder {} for --output-filename: {}", folder_, error.message()));
  // An earlier run's would pass for this one's.
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (!entry.path().filename().string().starts_with("rank.")) continue;
    for (const char* name : {"stdout", "stderr"}) ::unlink((entry.path() / name).c_str());
    ::rmdir(entry.path().c_str());
  }
  service::allow_many_files();
}

void RankFiles::add(LogStream stream, std::string_view text) {
  std::string& unfinished = unfinished_[stream];
  unfinished += text;
  size_t start = 0;
  for (size_t end = 0; (end = unfinished.find_first_of("\r\n", start)) != std::string::npos;
       start = end + 1) {
    // What follows a last \r may be its \n.
    if (unfinished[end] == '\r' && end + 1 == unfinished.size()) break;
    if (unfinished.compare(end, 2, "\r\n") == 0) ++end;
    write(stream, std::string_view(unfinished).substr(start, end + 1 - start));
  }
  unfinished.erase(0, start);
}

void RankFiles::write(LogStream stream, std::string_view line) {
  int rank = 0;
  const auto [end, error] = std::from_chars(line.begin() + 1, line.end(), rank);
  const std::string_view rest(end, line.end());
  if (line[0] != '[' || error != std::errc() || !rest.starts_with("] ")) return;
  const auto [file, is_new] = files_.try_emplace({rank, stream});
  if (is_new) {
    const std::string own = fmt::format("{}/rank.{}", folder_, rank);
    ::mkdir(own.c_str(), 0777);
    file->second = Fd(::open((own + (stream == LogStream::out ? "/stdout" : "/stderr")).c_str(),
                             O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  }
  if ((!file->second || !write_all(file->second.get(), rest.substr(2))) && !std::exchange(has_warned_, true))
    print_to_stderr(fmt::format("warning: cannot write the output of rank {} to {}: {}\n", rank, folder_,
                                std::strerror(errno)));
}

}  // namespace rt::cli
