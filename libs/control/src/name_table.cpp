#include "control/name_table.hpp"

namespace rt::control {

const NameHolder* NameTable::find(const std::string& name) const {
  const auto found = holders_.find(name);
  return found == holders_.end() ? nullptr : &found->second;
}

const NameHolder& NameTable::claim(const std::string& name, const NameHolder& holder) {
  return holders_.try_emplace(name, holder).first->second;
}

void NameTable::release(const std::string& name, ObjectId actor) {
  const NameHolder* holder = find(name);
  if (holder != nullptr && holder->actor == actor) holders_.erase(name);
}

void NameTable::release_all_of(JobId job) {
  std::erase_if(holders_, [job](const auto& entry) { return entry.second.job == job; });
}

void NameTable::release_all_of(Owner owner) {
  std::erase_if(holders_, [owner](const auto& entry) { return entry.second.actor.owner == owner; });
}

}  // namespace rt::control
