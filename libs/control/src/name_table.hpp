#pragma once

#include <map>
#include <set>
#include <string_view>

#include "control/records.hpp"

namespace rt::control {

/// The names of actors and reservations.
class NameTable {
 public:
  const NameRecord* find(const std::string& name) const;
  size_t size() const { return names_.size(); }

  /// The name must be free.
  void put(const NameRecord& name, Changes& changes);
  void release(std::string name, Changes& changes);
  void release_all_of(JobId job, Changes& changes);
  void release_all_of(Owner owner, Changes& changes);
  /// Adds a name that is on disk already.
  void load(const NameRecord& name);

 private:
  std::map<std::string, NameRecord> names_;
  /// Their views are of the keys of `names_`.
  std::set<std::pair<JobId, std::string_view>> by_job_;
  std::set<std::pair<Owner, std::string_view>> by_owner_;
};

}  // namespace rt::control
