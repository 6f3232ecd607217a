#include "queue.hpp"

namespace rt::node {

Line& Levels::line(Level level) {
  if (const auto found = lines_.find(level); found != lines_.end()) return found->second;
  if (spare_.empty()) return lines_[level];
  spare_.key() = level;
  return lines_.insert(std::exchange(spare_, {})).position->second;
}

void Levels::remove(Task& task) {
  const auto found = lines_.find(task.level);
  found->second.remove(&task);
  if (found->second.empty()) spare_ = lines_.extract(found);
}

void Levels::append_to(std::vector<Task*>& tasks) const {
  for (const auto& [level, line] : lines_) {
    for (Task* task = line.front(); task != nullptr; task = Line::after(task)) tasks.push_back(task);
  }
}

Task* Demand::front(bool only_wanted) const {
  Task* first = wanted.front();
  Task* rival = only_wanted ? nullptr : others.front();
  return first == nullptr || (rival != nullptr && precedes(*rival, *first)) ? rival : first;
}

std::vector<Task*> Demand::tasks() const {
  std::vector<Task*> all;
  wanted.append_to(all);
  others.append_to(all);
  return all;
}

std::pair<Demand*, bool> Queue::demand_for(const Need& need) {
  const auto [entry, is_new] = demands_.try_emplace(need);
  entry->second.need = &entry->first;
  return {&entry->second, is_new};
}

void Queue::tidy() {
  std::erase_if(demands_, [](const auto& entry) { return entry.second.users == 0; });
}

void Queue::add(Task& task, At end) {
  Demand& demand = *task.demand;
  Line& line = (task.wanted ? demand.wanted : demand.others).line(task.level);
  end == At::front ? line.push_front(&task) : line.push_back(&task);
  task.phase = Task::Phase::queued;
  if (demand.queued++ > 0) return;
  demand.active_index = active_.size();
  active_.push_back(&demand);
}

void Queue::remove(Task& task) {
  Demand& demand = *task.demand;
  (task.wanted ? demand.wanted : demand.others).remove(task);
  task.phase = Task::Phase::waiting;
  if (--demand.queued > 0) return;
  active_.back()->active_index = demand.active_index;
  active_[demand.active_index] = active_.back();
  active_.pop_back();
}

}  // namespace rt::node
