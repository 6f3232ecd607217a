#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"

namespace rt::gang {
namespace {

constexpr size_t max_shown_errors = 5;
constexpr size_t max_named_nodes = 6;

constexpr std::array echoes{"Connection closed by peer", "Connection closed by remote peer",
                            "remote process exited", "ncclRemoteError", "Horovod has been shut down"};
/// Any program may say these, so they count only beside the name of a collective library.
constexpr std::array broken_links{"Connection reset by peer", "Broken pipe"};
constexpr std::array libraries{"gloo", "Gloo", "c10d", "NCCL", "orovod", "distributed"};

bool has(const std::vector<std::string>& lines, size_t of_last, std::string_view sign) {
  return std::any_of(lines.rbegin(), lines.rbegin() + std::min(of_last, lines.size()),
                     [&](const std::string& line) { return line.find(sign) != std::string::npos; });
}

/// PyTorch starts each line of a traceback with "[rank3]:".
std::string_view untagged(std::string_view line) {
  const size_t end = line.find("]:");
  return trim(line.starts_with("[rank") && end != std::string_view::npos ? line.substr(end + 2) : line);
}

/// An error is known by how it ends, since what a rank printed before that is its own.
std::string identity_of(const RankFailure& failure, bool has_cause) {
  if (has_cause && failure.is_echo()) return "";
  const auto last = std::find_if(failure.lines.rbegin(), failure.lines.rend(),
                                 [](const std::string& line) { return !untagged(line).empty(); });
  return fmt::format("{}\n{}", failure.cause, last != failure.lines.rend() ? untagged(*last) : "");
}

std::string describe_ranks(const std::set<int>& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + ranges_of(ranks);
}

std::string who(std::span<const RankFailure* const> failures) {
  std::set<int> ranks;
  std::vector<std::string> nodes;
  for (const RankFailure* failure : failures) {
    ranks.insert(failure->rank);
    if (std::ranges::count(nodes, failure->node) == 0) nodes.push_back(failure->node);
  }
  return describe_ranks(ranks) + " on " +
         (nodes.size() > max_named_nodes ? counted(nodes.size(), "node") : join_with_and(nodes));
}

void quote(Report& report, std::span<const std::string> lines) {
  for (const std::string& line : lines) {
    report.text += "  | " + line + "\n";
    report.quoted.insert(line);
  }
}

const char* advice_on(const RankFailure& failure) {
  if (has(failure.lines, failure.lines.size(), "invalid device ordinal"))
    return "  a rank that shares a GPU, or has several, sees only its own: use the device in RT_DEVICE, not "
           "LOCAL_RANK\n";
  if (has(failure.lines, failure.lines.size(), "Duplicate GPU detected"))
    return "  NCCL takes one rank a GPU: run fewer ranks, or use the Gloo back end\n";
  return "";
}

}  // namespace

bool RankFailure::is_echo() const {
  constexpr size_t last_words = 3;
  const auto is_said = [&](const char* sign) { return has(lines, last_words, sign); };
  return std::ranges::any_of(echoes, is_said) ||
         (std::ranges::any_of(broken_links, is_said) && std::ranges::any_of(libraries, is_said));
}

std::string ranges_of(const std::set<int>& ranks) {
  std::vector<std::string> parts;
  for (auto next = ranks.begin(); next != ranks.end();) {
    const int first = *next;
    int last = first;
    while (++next != ranks.end() && *next == last + 1) ++last;
    parts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return join(parts, ",");
}

Report write_report(std::vector<RankFailure> failures, const std::set<int>& stopped) {
  // A rank may take longer to exit than its peers take to miss it.
  std::ranges::stable_partition(failures, [](const RankFailure& failure) { return !failure.is_echo(); });
  std::vector<std::vector<const RankFailure*>> groups;
  std::vector<std::string> identities;
  for (const RankFailure& failure : failures) {
    const size_t index =
        std::ranges::find(identities, identity_of(failure, !failures[0].is_echo())) - identities.begin();
    if (index == groups.size()) {
      identities.push_back(identity_of(failure, !failures[0].is_echo()));
      groups.emplace_back();
    }
    groups[index].push_back(&failure);
  }

  const RankFailure& first = failures.front();
  Report report{fmt::format("rank {} on {} failed first: it {}\n", first.rank, first.node, first.cause),
                first.status};
  quote(report, first.lines);
  report.text += advice_on(first);
  if (groups[0].size() > 1)
    report.text += fmt::format("  {} had the same error\n", who(std::span(groups[0]).subspan(1)));
  std::vector<const RankFailure*> rest;
  for (size_t i = 1; i < groups.size(); ++i) {
    const RankFailure& sample = *groups[i][0];
    if (i >= max_shown_errors) {
      rest.insert(rest.end(), groups[i].begin(), groups[i].end());
      continue;
    }
    report.text +=
        fmt::format("then {} {}\n", who(groups[i]), sample.is_echo() ? "lost a peer" : sample.cause);
    quote(report, sample.lines);
  }
  if (!rest.empty()) report.text += fmt::format("then {} failed in other ways\n", who(rest));
  if (!stopped.empty())
    report.text +=
        fmt::format("{} {} stopped\n", describe_ranks(stopped), stopped.size() == 1 ? "was" : "were");
  return report;
}

}  // namespace rt::gang
