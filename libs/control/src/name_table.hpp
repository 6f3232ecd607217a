#pragma once

#include <map>

#include "control/records.hpp"

namespace rt::control {

/// The names of actors. They are not stored, since a name ends with its job and no job outlives the head.
class NameTable {
 public:
  const NameHolder* find(const std::string& name) const;
  size_t size() const { return holders_.size(); }

  /// The holder afterwards, which is an earlier one if the name was taken.
  const NameHolder& claim(const std::string& name, const NameHolder& holder);
  /// A late release by a former holder leaves the present one alone.
  void release(const std::string& name, ObjectId actor);
  void release_all_of(JobId job);
  void release_all_of(Owner owner);

 private:
  std::map<std::string, NameHolder> holders_;
};

}  // namespace rt::control
