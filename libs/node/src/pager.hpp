#pragma once

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {

/// Fills a page. It counts all that match, and builds only the rows that fit.
class Pager {
 public:
  Pager(const Query& query, NodeId node) : query_(query), node_(node), id_(parse_id(query.text)) {}

  const Query& query() const { return query_; }
  NodeId node() const { return node_; }
  bool wants(JobId job) const { return query_.job == JobId{} || query_.job == job; }
  bool wants(std::string_view state) const { return query_.state.empty() || query_.state == state; }
  bool matches(ObjectId id, std::string_view name) const {
    return name.find(query_.text) != std::string_view::npos || (id_ && id == id_);
  }

  template <class MakeRow>
  void add(MakeRow make_row) {
    ++page.total;
    if (page.rows.size() < query_.limit) page.rows.push_back(make_row());
  }

  /// Adds the objects that `keep` takes in order of id, so that a list is the same each time.
  template <class Keep, class MakeRow>
  void add_objects(const State& state, const IdMap<Object*>& among, Keep keep, MakeRow make_row) {
    const size_t room = query_.limit - page.rows.size();
    std::vector<const Object*> first;
    const auto consider = [&](const Object* object) {
      if (!keep(*object) || (query_.job != JobId{} && query_.job != state.shown_id(object->job))) return;
      ++page.total;
      if (first.size() == room && (room == 0 || first.front()->id < object->id)) return;
      first.push_back(object);
      std::ranges::push_heap(first, {}, &Object::id);
      if (first.size() <= room) return;
      std::ranges::pop_heap(first, {}, &Object::id);
      first.pop_back();
    };
    // A hosted actor is sought by its owner's id, and so cannot be looked up.
    if (id_ && &among == &state.objects) {
      if (const Object* sought = among.get(id_)) consider(sought);
    } else {
      for (const auto& [id, object] : among) consider(object);
    }
    std::ranges::sort_heap(first, {}, &Object::id);
    for (const Object* object : first) page.rows.push_back(make_row(*object));
  }

  int64_t microseconds(Instant instant) const {
    return (instant.time_since_epoch() + query_.clock_offset) / 1us;
  }

  Page page;

 private:
  static ObjectId parse_id(const std::string& text);

  const Query& query_;
  NodeId node_;
  ObjectId id_;
};

/// Says why work has not begun. It looks at the workers once for each demand, however many tasks it has.
class Explainer {
 public:
  explicit Explainer(const State& state) : state_(state) {}

  std::string why_pending(const Task& task);
  const std::string& why_pending(const Demand& demand);

 private:
  const State& state_;
  std::map<const Demand*, std::string> known_;
};

/// The first argument that has no value yet, or null.
const Object* missing_argument(const Task& task);
/// The one before it in whichever line it waits, or null.
const Task* task_ahead_of(const Task& task);

void list_tasks(const State& state, Pager& pager);
void list_functions(const State& state, Pager& pager);
void list_spans(const State& state, Pager& pager);

}  // namespace rt::node
