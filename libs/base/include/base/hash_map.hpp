/// Hash tables for the hot path: no allocation an entry, and the same order in every run.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include "base/ids.hpp"

namespace rt {

template <class Key, class Value>
using HashMap = tsl::robin_map<Key, Value, IdHash>;

template <class Key>
using HashSet = tsl::robin_set<Key, IdHash>;

}  // namespace rt
