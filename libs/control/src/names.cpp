// Claiming, finding and releasing names.
#include "state.hpp"

namespace rt::control {
namespace {

talk::Named named(const NameRecord* name) {
  if (name == nullptr) return {};
  return {talk::Holder{name->id, name->class_name, name->job}};
}

template <class Index, class Key>
void release_all(NameTable& table, const Index& index, Key key, Changes& changes) {
  for (auto at = index.lower_bound({key, {}}); at != index.end() && at->first == key;) {
    table.release(std::string((at++)->second), changes);
  }
}

}  // namespace

const NameRecord* NameTable::find(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second;
}

void NameTable::put(const NameRecord& name, Changes& changes) {
  load(name);
  changes.emplace_back(name);
}

void NameTable::release(std::string name, Changes& changes) {
  const NameRecord& record = names_.at(name);
  by_job_.erase({record.job, name});
  by_owner_.erase({record.id.owner, name});
  names_.erase(name);
  changes.emplace_back(EraseName{std::move(name)});
}

void NameTable::release_all_of(JobId job, Changes& changes) { release_all(*this, by_job_, job, changes); }
void NameTable::release_all_of(Owner owner, Changes& changes) {
  release_all(*this, by_owner_, owner, changes);
}

void NameTable::load(const NameRecord& name) {
  const std::string& key = names_.emplace(name.name, name).first->first;
  by_job_.emplace(name.job, key);
  by_owner_.emplace(name.id.owner, key);
}

talk::Answer on_question(State& state, Owner, const talk::Claim& claim) {
  const NameRecord* holder = state.names.find(claim.name);
  // A repeat finds a detached holder, whose first job may have ended since.
  if (holder != nullptr && holder->id == claim.holder.id) return named(holder);
  // Nothing would ever free a name that was claimed after its job or node had gone.
  const JobRecord* job = state.jobs.find(claim.holder.job);
  if (job == nullptr || !job->running() || !state.nodes.is_alive(claim.holder.id.owner)) return talk::Named{};
  if (holder != nullptr) return named(holder);
  if (claim.name.empty() || claim.name.size() > limits::name_bytes ||
      state.names.size() >= state.bounds.names) {
    return talk::Named{};
  }
  if (claim.detach) job = detach(state, claim);
  if (job == nullptr) return talk::Named{};
  const NameRecord name{claim.name, claim.holder.id, claim.holder.class_name, job->id};
  state.names.put(name, state.next.changes);
  return named(&name);
}

talk::Answer on_question(State& state, Owner, const talk::Release& release) {
  const NameRecord* holder = state.names.find(release.name);
  if (holder != nullptr && holder->id == release.id) state.names.release(release.name, state.next.changes);
  return talk::Named{};
}

talk::Answer on_question(State& state, Owner, const talk::Find& find) {
  return named(state.names.find(find.name));
}

}  // namespace rt::control
