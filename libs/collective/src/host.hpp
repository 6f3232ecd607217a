/// Collectives on host memory: shared memory within a node, and Gloo between nodes.
#pragma once

#include <optional>

#include "commons.hpp"
#include "fusion.hpp"
#include "mailbox.hpp"
#include "mesh.hpp"

namespace rt::collective {

/// Who is on which node.
struct Layout {
  /// `nodes` has each rank's node, by any name.
  Layout(const std::vector<std::string>& nodes, int rank);

  int rank;
  int size;
  /// The ranks on this member's node, and its place among them.
  std::vector<int> neighbours;
  int local_rank = 0;
  /// The lowest rank of each node, and for each rank its node's place among those.
  std::vector<int> leaders;
  std::vector<int> node_of;

  int local_size() const { return static_cast<int>(neighbours.size()); }
};

class Host final : public Backend {
 public:
  /// Listens at `address`, and if it leads its node, makes the memory that the node's members share.
  Host(Layout layout, const std::string& address);
  ~Host() override;

  const Layout& layout() const { return layout_; }
  std::vector<uint16_t> ports() const;
  /// Where the node's other members open that memory; empty if this one made none.
  std::string memory_path() const;
  void connect(int rank, const std::string& address, uint16_t port) { mesh_->connect(rank, address, port); }
  void share_memory(const std::string& path);

  /// What follows meets only the calls of members that gave the same tag, and otherwise waits for `abort`.
  void begin(uint64_t tag) { tag_ = tag; }
  void run(const Call& call) override;
  void abort() override;
  Mailbox& mailbox() { return *mailbox_; }

 private:
  bool is_on_one_node() const { return layout_.leaders.size() == 1; }
  void run_plain(const Call& call);
  void reduce(Memory data, Reduction how, std::optional<int> root);
  void allreduce_among_leaders(Memory data, Reduction how);
  void broadcast(Memory data, int root);
  void allgather(const Call& call);
  void reduce_scatter(const Call& call, Reduction how);
  void all_to_all(ConstMemory sent, Memory received);
  void barrier();
  template <class Options>
  Options options_for(const std::shared_ptr<gloo::Context>& context) const;

  Layout layout_;
  Fd memory_;
  /// Guards `commons_` against `abort`, until that is set.
  std::mutex mutex_;
  bool is_aborted_ = false;
  std::optional<Commons> commons_;
  std::optional<Mesh> mesh_;
  std::shared_ptr<gloo::Context> everyone_;
  std::shared_ptr<gloo::Context> leaders_;
  std::optional<Mailbox> mailbox_;
  Fuser fuser_;
  Scratch whole_;
  Scratch arrivals_;
  uint64_t tag_ = 0;
  /// That, with the fingerprint of the part of the call that is under way.
  uint32_t part_tag_ = 0;
};

}  // namespace rt::collective
