/// Gloo's connections from one member to every other.
#pragma once

#include <gloo/context.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace rt::collective {

class Mesh {
 public:
  /// Listens at `address`, on a port for each other rank.
  Mesh(const std::string& address, int rank, int size);
  ~Mesh();

  /// By rank, and 0 for this one.
  std::vector<uint16_t> ports() const;
  /// Every member must connect in order of rank.
  void connect(int rank, const std::string& address, uint16_t port);

  /// For Gloo's algorithms: the members with these ranks, this one among them, numbered from 0. Its buffers
  /// throw Interrupted where Gloo's own would throw, or would wait on after `abort`.
  std::shared_ptr<gloo::Context> among(std::vector<int> ranks);

  /// From any thread. The connections stay open, so that no other member takes this one for dead.
  void abort();

  struct Wires;

 private:
  std::shared_ptr<Wires> wires_;
};

}  // namespace rt::collective
