/// The folder in which a host's ranks start.
#pragma once

#include <string>

namespace rt::gang {

struct Folders {
  /// The user's current folder, and the one that was shipped, if any.
  std::string current;
  std::string shipped;
  std::string run_id;
};

/// The user's own folder where that is to be had. Otherwise it is one in ~/rt-runs, with a copy of what was
/// shipped, since the job's own would be removed with whatever the ranks had saved in it.
std::string enter_workplace(const Folders& folders);

/// Removes that folder in ~/rt-runs if nothing has been written there, and else returns it.
std::string leave_workplace(const Folders& folders);

}  // namespace rt::gang
