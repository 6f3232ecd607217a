/// Tasks that lack only resources, grouped by what they need, so that a million alike cost one check.
#pragma once

#include <map>

#include "records.hpp"

namespace rt::node {

/// Whether `a` should start before `b`.
inline bool precedes(const Task& a, const Task& b) {
  return a.level != b.level ? a.level > b.level : a.sequence < b.sequence;
}

/// Tasks by level, and in order of arrival within one.
class Levels {
 public:
  Task* front() const { return lines_.empty() ? nullptr : lines_.begin()->second.front(); }
  Line& line(Level level);
  void remove(Task& task);
  void append_to(std::vector<Task*>& tasks) const;

 private:
  using Lines = std::map<Level, Line, std::greater<>>;
  Lines lines_;
  /// The last line that emptied, since one usually fills again at once.
  Lines::node_type spare_;
};

/// What a task asks for.
struct Need {
  JobId job{};
  /// Several for a group or a reservation.
  std::vector<Bundle> bundles;
  /// Where they come from, if not from the node.
  ObjectId reservation;
  uint32_t reserved_bundle = 0;
  auto operator<=>(const Need&) const = default;
};

struct Demand {
  const Need* need = nullptr;
  /// Whoever uses the demand holds this.
  Object* reservation = nullptr;
  /// Why it could not be met even on an idle node, or nothing.
  std::string impossibility;
  bool is_reported = false;
  /// Tasks and grants.
  size_t users = 0;
  size_t queued = 0;
  size_t active_index = 0;
  Levels wanted;
  Levels others;

  Task* front(bool only_wanted) const;
  std::vector<Task*> tasks() const;
};

class Queue {
 public:
  /// The flag says that the demand is new.
  std::pair<Demand*, bool> demand_for(const Need& need);
  /// Forgets the demands that nothing uses.
  void tidy();

  enum class At : bool { back, front };
  void add(Task& task, At end);
  void remove(Task& task);

  /// The demands that have tasks queued.
  const std::vector<Demand*>& active() const { return active_; }

 private:
  std::map<Need, Demand> demands_;
  std::vector<Demand*> active_;
};

}  // namespace rt::node
