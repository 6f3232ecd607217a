#include "trial_folders.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <rt/rt.hpp>

#include "service/scratch.hpp"

namespace rt::jobs {
namespace {

/// A job that is being stopped has not much longer.
constexpr double most_seconds = 1;

void remove_trial_folders(const std::string& prefix) {
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(service::ScratchFolder::parent(), none)) {
    if (entry.path().filename().native().starts_with(prefix)) service::remove_tree(entry.path());
  }
}

}  // namespace

TrialFolders::TrialFolders() {
  std::random_device random;
  prefix_ = fmt::format("rt-trial-{:08x}{:08x}-", random(), random());
}

TrialFolders::~TrialFolders() {
  try {
    std::vector<Ref<void>> removals;
    for (const Node& node : nodes())
      removals.push_back(
          with({.cpus = 0, .retries = 0, .node = node.name}).remote<remove_trial_folders>(prefix_));
    get(wait(removals, removals.size(), most_seconds).ready);
  } catch (const Error&) {
    // The node has gone, and the study is no worse for it.
  }
}

}  // namespace rt::jobs
