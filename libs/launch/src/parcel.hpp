/// This installation, packed for a host that has none.
#pragma once

#include <string>

namespace rt::launch {

/// Differs between builds, so that a host's copy is never stale.
const std::string& parcel_name();

/// A tar archive of the prefix, with the system's libraries that it needs in lib/rt/system. It is made once.
const std::string& parcel();

}  // namespace rt::launch
