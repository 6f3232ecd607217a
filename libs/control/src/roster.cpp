#include "roster.hpp"

#include <algorithm>

namespace rt::control {
namespace {

const Label* name_in(const Labels& labels) {
  const auto found = std::ranges::find(labels, node_name_label, &Label::key);
  return found == labels.end() ? nullptr : &*found;
}

bool could_hold(const Bundle& total, const Bundle& bundle, Reach reach) {
  return fits(bundle, total) && (reach == Reach::all_nodes || total.gpus == 0);
}

double share(int64_t part, int64_t whole) {
  return whole <= 0 ? 1 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

/// How much of each thing that the bundle needs is there, summed.
double nearness(const Bundle& total, const Bundle& bundle) {
  double sum = share(total.cpus, bundle.cpus) + share(total.gpus, bundle.gpus) +
               share(total.memory_bytes, bundle.memory_bytes) +
               share(total.gpu_memory_bytes, bundle.gpu_memory_bytes);
  for (const CustomAmount& item : bundle.custom) sum += share(total.custom_amount(item.name), item.amount);
  return sum;
}

}  // namespace

bool fits(const Bundle& bundle, const Bundle& room) {
  const auto covers = [](int64_t have, int64_t need) { return need == 0 || need <= have; };
  return covers(room.cpus, bundle.cpus) && covers(room.gpus, bundle.gpus) &&
         covers(room.memory_bytes, bundle.memory_bytes) &&
         covers(room.gpu_memory_bytes, bundle.gpu_memory_bytes) &&
         std::ranges::all_of(bundle.custom, [&](const CustomAmount& item) {
           return covers(room.custom_amount(item.name), item.amount);
         });
}

double load_of(const talk::Candidate& node) {
  return 1 - std::min({share(node.free.cpus, node.total.cpus), share(node.free.gpus, node.total.gpus),
                       share(node.free.memory_bytes, node.total.memory_bytes)});
}

void Roster::add(const talk::Candidate& node) {
  Shape& shape = shapes_[{node.total, node.labels}];
  if (shape.empty()) rings_.clear();
  Member& member = members_[node.owner] = {node, shape.size()};
  shape.push_back(&member);
  by_name_[node.name] = &member;
  if (node.total.gpus > 0) ++gpu_nodes_;
}

void Roster::remove(Owner owner) {
  const auto found = members_.find(owner);
  if (found == members_.end()) return;
  const auto& [node, place] = found->second;
  const auto entry = shapes_.find(std::tie(node.total, node.labels));
  Shape& shape = entry->second;
  shape[place] = shape.back();
  shape[place]->place_in_shape = place;
  shape.pop_back();
  if (shape.empty()) {
    rings_.clear();
    shapes_.erase(entry);
  }
  by_name_.erase(node.name);
  if (node.total.gpus > 0) --gpu_nodes_;
  members_.erase(found);
}

talk::Candidate* Roster::find(Owner owner) {
  const auto found = members_.find(owner);
  return found == members_.end() ? nullptr : &found->second.node;
}

std::vector<talk::Candidate> Roster::all() const {
  std::vector<talk::Candidate> nodes;
  nodes.reserve(members_.size());
  for (const auto& [owner, member] : members_) nodes.push_back(member.node);
  return nodes;
}

Roster::Member* Roster::Ring::turn(size_t steps) {
  member += steps;
  if (member >= shapes[shape]->size()) {
    shape = (shape + 1) % shapes.size();
    member = 0;
  }
  return (*shapes[shape])[member];
}

Roster::Member* Roster::named(const Labels& labels) const {
  const auto found = by_name_.find(name_in(labels)->value);
  if (found == by_name_.end()) return nullptr;
  return has_labels(found->second->node.labels, found->first, labels) ? found->second : nullptr;
}

Roster::Ring& Roster::ring_for(const Bundle& bundle, const Labels& labels, Reach reach) {
  if (const auto found = rings_.find(std::tie(bundle, labels, reach)); found != rings_.end()) {
    return found->second;
  }
  if (rings_.size() >= max_rings) rings_.clear();
  Ring& ring = rings_[{bundle, labels, reach}];
  for (const auto& [key, shape] : shapes_) {
    const auto& [total, own_labels] = key;
    if (could_hold(total, bundle, reach) && has_labels(own_labels, "", labels)) ring.shapes.push_back(&shape);
  }
  if (!ring.shapes.empty()) {
    const size_t scattered = IdHash::mix(searches_);
    ring.shape = scattered % ring.shapes.size();
    ring.member = (scattered >> 32) % ring.shapes[ring.shape]->size();
  }
  return ring;
}

bool Roster::could_fit(const Bundle& bundle, const Labels& labels, Reach reach) {
  if (name_in(labels) == nullptr) return !ring_for(bundle, labels, reach).shapes.empty();
  const Member* member = named(labels);
  return member != nullptr && could_hold(member->node.total, bundle, reach);
}

void Roster::search(const Bundle& bundle, const Labels& labels, Reach reach, size_t wanted,
                    const Visitor& visit) {
  if (name_in(labels) != nullptr) {
    if (could_fit(bundle, labels, reach)) visit(named(labels)->node);
    return;
  }
  Ring& ring = ring_for(bundle, labels, reach);
  if (ring.shapes.empty()) return;
  ++searches_;
  const bool whole = members_.size() <= searched_nodes_;
  Member* const first = ring.turn(0);
  Member* member = first;
  for (size_t found = 0, looked = 0; whole || (found < wanted && looked < searched_nodes_ + 2 * wanted);
       ++looked) {
    if (visit(member->node)) ++found;
    member = ring.turn(1);
    if (member != first) continue;
    // Ties go to the node that is seen first, so the next search starts at another.
    ring.turn(1);
    return;
  }
}

talk::Misfit Roster::explain(const Bundle& bundle, const Labels& labels) const {
  talk::Misfit misfit;
  std::pair<double, Amount> best{-1, 0};
  const auto consider = [&](const talk::Candidate& node, size_t count) {
    misfit.matching_nodes += count;
    const std::pair score{nearness(node.total, bundle), node.total.cpus};
    if (score <= best) return;
    best = score;
    misfit.largest_name = node.name;
    misfit.largest_total = node.total;
  };
  if (name_in(labels) != nullptr) {
    if (const Member* member = named(labels)) consider(member->node, 1);
    return misfit;
  }
  for (const auto& [key, shape] : shapes_) {
    if (has_labels(std::get<Labels>(key), "", labels)) consider(shape.front()->node, shape.size());
  }
  return misfit;
}

}  // namespace rt::control
