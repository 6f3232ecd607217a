/// A job's runs on disk, beside its log. docs/storage.md gives the format. These calls block.
#pragma once

#include "run_book.hpp"
#include "service/home.hpp"

namespace rt::raylet {

std::string run_file(const service::Home& home, JobId job);

void write_runs(const std::string& path, const RunBook& book);
/// The JSON of `RunBook::content`, which has no runs if there is no file. Throws a Failure on another format.
std::string read_runs(const std::string& path);
/// The summaries of the latest jobs' runs, each with its `job`. A file of another format is left out.
Json list_runs(const service::Home& home, size_t limit);

}  // namespace rt::raylet
