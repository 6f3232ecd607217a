#include "files.hpp"

#include <algorithm>
#include <filesystem>

namespace rt::boosting {
namespace {

/// For each pattern, its files on one node.
using Matches = std::vector<std::vector<File>>;

std::string without_wildcards(const std::string& folder) {
  std::string escaped;
  for (const char c : folder)
    escaped.append(std::string_view("*?[\\").find(c) != std::string::npos ? 1 : 0, '\\') += c;
  return escaped;
}

std::vector<File> match_here(const std::string& pattern, const std::string& folder) {
  std::vector<std::string> paths = table::find_parts(pattern);
  const bool looks_further = paths.empty() && !pattern.empty() && !pattern.starts_with('/');
  if (looks_further) paths = table::find_parts(without_wildcards(folder) + "/" + pattern);
  std::vector<File> files;
  for (const std::string& path : paths) {
    std::error_code told_when_read;
    files.push_back({.name = looks_further ? path.substr(folder.size() + 1) : path,
                     .bytes = std::filesystem::is_regular_file(path, told_when_read)
                                  ? std::filesystem::file_size(path, told_when_read)
                                  : 0,
                     .path = path});
  }
  return files;
}

Outcome<Matches> list_files(const detail::Search& search) {
  Matches matches;
  for (const std::string& pattern : search.patterns) matches.push_back(match_here(pattern, search.folder));
  return {std::move(matches)};
}

/// One file, as each node that has it sees it.
using Copies = std::vector<File>;

void add_copy(Copies& copies, File file) {
  if (!copies.empty() && copies[0].bytes != file.bytes) {
    throw std::runtime_error(
        file.name + " has " + counted(copies[0].bytes, "byte") + " on node " + copies[0].node + " and " +
        std::to_string(file.bytes) + " on node " + file.node +
        "; a path is one part wherever it is found, so give different parts different names");
  }
  copies.push_back(std::move(file));
}

std::vector<Copies> find_copies(const detail::Search& search, const Sites& sites, bool may_lack) {
  Steps<Matches> listings(sites);
  for (const Node& node : sites.all())
    listings.add(with({.cpus = 0, .node = node.name}).remote<list_files>(search));
  std::vector<std::map<std::string, Copies>> by_pattern(search.patterns.size());
  for (const Node& node : sites.all()) {
    Matches matches = listings.next();
    for (size_t i = 0; i < matches.size(); ++i) {
      for (File& file : matches[i]) {
        file.node = node.name;
        Copies& copies = by_pattern[i][file.name];
        add_copy(copies, std::move(file));
      }
    }
  }
  std::vector<Copies> all;
  for (size_t i = 0; i < by_pattern.size(); ++i) {
    if (by_pattern[i].empty() && !may_lack) {
      throw std::runtime_error("no file matches " + search.patterns[i] +
                               (sites.all().size() > 1 ? " on any node" : "") + "; check the path");
    }
    for (auto& [name, copies] : by_pattern[i]) all.push_back(std::move(copies));
  }
  return all;
}

/// The largest file first, each to the node that would be done with it soonest.
std::vector<File> share_out(const std::vector<Copies>& all, const Sites& sites, bool for_gpus) {
  struct Reader {
    /// A node that cannot train reads only what no other can.
    bool is_last_resort = false;
    double cpus = 1;
    double bytes = 0;
  };
  std::map<std::string, Reader> readers;
  for (const Node& node : sites.all()) {
    const double cpus = node.total.cpus.value_or(0);
    readers[node.name] = {cpus == 0 || (for_gpus && node.total.gpus.value_or(0) == 0), cpus > 0 ? cpus : 1};
  }
  std::vector<size_t> order;
  for (size_t i = 0; i < all.size(); ++i) order.push_back(i);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return all[i][0].bytes; });
  std::vector<File> files(all.size());
  for (const size_t i : order) {
    files[i] = std::ranges::min(all[i], {}, [&](const File& copy) {
      const Reader& reader = readers.at(copy.node);
      return std::pair(reader.is_last_resort, (reader.bytes + copy.bytes) / reader.cpus);
    });
    readers.at(files[i].node).bytes += files[i].bytes;
  }
  return files;
}

}  // namespace

std::vector<File> find_files(const detail::Search& search, const Sites& sites,
                             const std::set<std::string>* only) {
  std::vector<Copies> all = find_copies(search, sites, only != nullptr);
  if (only != nullptr)
    std::erase_if(all, [&](const Copies& copies) { return !only->contains(copies[0].name); });
  return share_out(all, sites, search.for_gpus);
}

std::vector<File> find_same_files(const detail::Search& search, const Sites& sites,
                                  std::vector<File>& first) {
  if (first.empty()) return first = find_files(search, sites);
  std::set<std::string> names;
  for (const File& file : first) names.insert(file.name);
  std::vector<File> files = find_files(search, sites, &names);
  for (const File& file : files) names.erase(file.name);
  for (const File& file : first) {
    if (names.contains(file.name)) throw unreadable_since_loss(file.name, file.node);
  }
  return files;
}

std::runtime_error unreadable_since_loss(const std::string& file, const std::string& node) {
  return std::runtime_error(file + " was lost with node " + node +
                            ", and no other node can read it; keep the parts where several nodes can");
}

std::string name_of(const detail::Search& search) {
  const size_t others = search.patterns.size() - 1;
  return search.patterns[0] + (others > 0 ? " and " + counted(others, "other part") : "");
}

}  // namespace rt::boosting
