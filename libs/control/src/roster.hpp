/// The nodes that take work, indexed so that a search costs no more in a large cluster than in a middling
/// one.
///
/// Nodes with the same resources and labels share a shape, and whether a bundle could ever fit is a question
/// about shapes. Its answer is kept until a shape comes or goes, with a cursor at which the next search
/// starts.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "control/talk.hpp"

namespace rt::control {

/// `room` is a node's total or what it has free. For GPUs that is a sum, so the node itself may know better.
bool fits(const Bundle& bundle, const Bundle& room);
inline bool wants_gpu(const Bundle& bundle) { return bundle.gpus > 0 || bundle.gpu_memory_bytes > 0; }
/// The share in use of the resource of which most is in use.
double load_of(const talk::Candidate& node);

enum class Reach : uint8_t { all_nodes, nodes_without_gpus };

class Roster {
 public:
  /// Says whether the node is one of those wanted.
  using Visitor = std::function<bool(talk::Candidate&)>;

  explicit Roster(size_t searched_nodes) : searched_nodes_(searched_nodes) {}

  void add(const talk::Candidate& node);
  /// Does nothing if the node is not here.
  void remove(Owner owner);
  /// Only `free` may be changed through it.
  talk::Candidate* find(Owner owner);
  std::vector<talk::Candidate> all() const;
  bool gpu_nodes_are_scarce() const { return gpu_nodes_ > 0 && 2 * gpu_nodes_ < members_.size(); }

  /// Whether some node with the labels would hold the bundle if it were idle.
  bool could_fit(const Bundle& bundle, const Labels& labels, Reach reach);
  /// Visits such nodes, each once at most. In a large cluster it ends at `wanted` of them, or at its bound.
  void search(const Bundle& bundle, const Labels& labels, Reach reach, size_t wanted, const Visitor& visit);
  /// Leaves `Misfit::bundle` to the caller.
  talk::Misfit explain(const Bundle& bundle, const Labels& labels) const;

 private:
  struct Member {
    talk::Candidate node;
    size_t place_in_shape = 0;
  };
  using Shape = std::vector<Member*>;
  /// The nodes of some shapes, in a circle.
  struct Ring {
    std::vector<const Shape*> shapes;
    size_t shape = 0;
    size_t member = 0;

    /// Moves the cursor on by `steps` of 0 or 1, and off any place that has emptied.
    Member* turn(size_t steps);
  };

  /// Past this many kinds of request, all their rings are dropped.
  static constexpr size_t max_rings = 1024;

  Ring& ring_for(const Bundle& bundle, const Labels& labels, Reach reach);
  /// The one node that labels with a name in them may mean.
  Member* named(const Labels& labels) const;

  size_t searched_nodes_;
  std::map<Owner, Member> members_;
  std::map<std::string, Member*> by_name_;
  std::map<std::tuple<Bundle, Labels>, Shape, std::less<>> shapes_;
  std::map<std::tuple<Bundle, Labels, Reach>, Ring, std::less<>> rings_;
  size_t gpu_nodes_ = 0;
  /// Sets where a new ring's cursor starts, so that not all start at one node.
  size_t searches_ = 0;
};

}  // namespace rt::control
