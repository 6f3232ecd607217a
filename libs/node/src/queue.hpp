/// Tasks that lack only resources, grouped by what they need, so that a million alike cost one check.
#pragma once

#include <map>

#include "control/talk.hpp"
#include "records/object.hpp"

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
  enum class For : uint8_t {
    functions,
    actors,
    reservations,
    /// The bundles that a reservation has lost with a node.
    replacements,
  };
  JobId job{};
  For purpose = For::functions;
  /// Guests run here or go back, and are never passed on.
  bool is_for_guests = false;
  /// Its group goes on without it, so it waits for room quietly, and for ever.
  bool is_optional = false;
  /// Several for a group or a reservation.
  std::vector<Bundle> bundles;
  Strategy strategy = Strategy::pack;
  Labels labels;
  /// Where they come from, if not from a node.
  ObjectId reservation;
  uint32_t reserved_bundle = 0;
  auto operator<=>(const Need&) const = default;
};

struct Demand {
  /// A node that is thought to have room for some of the tasks.
  struct Opening {
    control::talk::Place place;
    size_t slots = 0;
  };

  const Need* need = nullptr;
  /// Whoever uses the demand holds this.
  Object* reservation = nullptr;
  /// Whether this node could meet it if it were idle.
  bool fits_here = false;
  /// Why no node could, or nothing; and since when.
  std::string impossibility;
  Instant impossible_since;
  bool is_reported = false;
  /// Tasks, grants, and a question to the control store.
  size_t users = 0;
  size_t queued = 0;
  size_t active_index = 0;
  Levels wanted;
  Levels others;

  bool is_asking = false;
  bool has_asked = false;
  Instant next_question;
  uint32_t fruitless_questions = 0;
  /// Since the last answer, a node that was thought to have room has had none.
  bool was_refused = false;
  /// The other nodes that could meet it, as of the last answer: a bounded sample.
  std::vector<control::talk::Place> sample;
  std::vector<Opening> openings;
  /// How many of its tasks each peer has.
  std::map<Owner, size_t> abroad;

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

  const std::map<Need, Demand>& all() const { return demands_; }
  /// The demands that have tasks queued.
  const std::vector<Demand*>& active() const { return active_; }

 private:
  std::map<Need, Demand> demands_;
  std::vector<Demand*> active_;
};

}  // namespace rt::node
