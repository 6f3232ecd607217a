/// Which node reads which file. The files may be on a shared file system, or each on some nodes only.
#pragma once

#include <rt/boosting/matrix.hpp>
#include <set>

#include "steps.hpp"

namespace rt::boosting {

struct File {
  /// As its pattern matched it.
  std::string name;
  uint64_t bytes = 0;
  /// The node that is to read it, and its path there.
  std::string node{};
  std::string path{};
};

/// In the order of the patterns, and shared out by the nodes' CPUs. `only` takes just the files of those
/// names, and makes it no error that a pattern matches nothing.
std::vector<File> find_files(const detail::Search& search, const Sites& sites,
                             const std::set<std::string>* only = nullptr);

/// The files of `first`, which it fills if that is empty. Looking afresh after a node has gone would drop the
/// parts that only it had.
std::vector<File> find_same_files(const detail::Search& search, const Sites& sites, std::vector<File>& first);

/// For a file that went with its node.
std::runtime_error unreadable_since_loss(const std::string& file, const std::string& node);

/// What messages call the whole table.
std::string name_of(const detail::Search& search);

}  // namespace rt::boosting
