#include "mesh.hpp"

#include <fmt/core.h>
#include <gloo/common/error.h>
#include <gloo/transport/tcp/address.h>
#include <gloo/transport/tcp/device.h>

#include <algorithm>
#include <set>

#include "address.hpp"
#include "interruption.hpp"

namespace rt::collective {

namespace transport = gloo::transport;

struct Mesh::Wires {
  std::shared_ptr<transport::Device> device;
  std::shared_ptr<transport::Context> context;
  std::mutex mutex;
  std::set<transport::UnboundBuffer*> buffers;
  bool is_aborted = false;
  bool is_connecting = false;
};

namespace {

/// The watcher ends every wait, with a better message than Gloo has.
constexpr std::chrono::hours no_timeout{24 * 365};

template <class Body>
void on_wire_to(int peer, Body body) {
  try {
    body();
  } catch (const gloo::Exception& error) {
    // It begins with a place in Gloo's source, in brackets.
    const std::string text = error.what();
    const size_t start = text.find("] ");
    throw Interrupted(text.substr(start == std::string::npos ? 0 : start + 2), peer);
  }
}

/// When a connection breaks, Gloo does not wake those that wait for a transfer which had begun. So each
/// buffer is known to `abort`.
class WatchedBuffer : public transport::UnboundBuffer {
 public:
  WatchedBuffer(Mesh::Wires& wires, const std::vector<int>& ranks, void* data, size_t bytes)
      : UnboundBuffer(data, bytes),
        wires_(wires),
        ranks_(ranks),
        inner_(wires.context->createUnboundBuffer(data, bytes)) {
    const std::lock_guard lock(wires_.mutex);
    if (wires_.is_aborted) throw Interrupted();
    wires_.buffers.insert(inner_.get());
  }
  ~WatchedBuffer() override {
    const std::lock_guard lock(wires_.mutex);
    wires_.buffers.erase(inner_.get());
  }

  void send(int to, uint64_t slot, size_t offset, size_t bytes) override {
    on_wire_to(receiver_ = ranks_[to], [&] { inner_->send(receiver_, slot, offset, bytes); });
  }
  void recv(int from, uint64_t slot, size_t offset, size_t bytes) override {
    on_wire_to(sender_ = ranks_[from], [&] { inner_->recv(sender_, slot, offset, bytes); });
  }
  void recv(std::vector<int> /*from*/, uint64_t /*slot*/, size_t /*offset*/, size_t /*bytes*/) override {
    throw Failure("no collective call receives from any rank");
  }
  bool waitSend(int* /*rank*/, std::chrono::milliseconds timeout) override {
    return await(receiver_, [&] { return inner_->waitSend(timeout); });
  }
  bool waitRecv(int* /*rank*/, std::chrono::milliseconds timeout) override {
    return await(sender_, [&] { return inner_->waitRecv(timeout); });
  }
  void abortWaitRecv() override { inner_->abortWaitRecv(); }
  void abortWaitSend() override { inner_->abortWaitSend(); }

 private:
  template <class Wait>
  static bool await(int peer, Wait wait) {
    on_wire_to(peer, [&] {
      if (!wait()) throw Interrupted();
    });
    return true;
  }

  Mesh::Wires& wires_;
  const std::vector<int>& ranks_;
  std::unique_ptr<transport::UnboundBuffer> inner_;
  int receiver_ = -1;
  int sender_ = -1;
};

/// Some of a mesh's members, under new ranks.
class SomeWires : public transport::Context {
 public:
  SomeWires(std::shared_ptr<Mesh::Wires> wires, std::vector<int> ranks)
      : Context(std::ranges::find(ranks, wires->context->rank) - ranks.begin(), std::ssize(ranks)),
        wires_(std::move(wires)),
        ranks_(std::move(ranks)) {}

  std::unique_ptr<transport::Pair>& getPair(int index) override {
    return wires_->context->getPair(ranks_[index]);
  }
  std::unique_ptr<transport::Pair>& createPair(int index) override { return getPair(index); }
  std::unique_ptr<transport::UnboundBuffer> createUnboundBuffer(void* data, size_t bytes) override {
    return std::make_unique<WatchedBuffer>(*wires_, ranks_, data, bytes);
  }

 private:
  std::shared_ptr<Mesh::Wires> wires_;
  std::vector<int> ranks_;
};

struct Circle : gloo::Context {
  explicit Circle(std::shared_ptr<SomeWires> wires) : Context(wires->rank, wires->size) {
    transportContext_ = std::move(wires);
    setTimeout(no_timeout);
  }
};

}  // namespace

Mesh::Mesh(const std::string& address, int rank, int size) : wires_(std::make_shared<Wires>()) {
  try {
    wires_->device = transport::tcp::CreateDevice(transport::tcp::attr(address.c_str()));
    wires_->context = wires_->device->createContext(rank, size);
    wires_->context->setTimeout(no_timeout);
    for (int other = 0; other < size; ++other) {
      if (other != rank) wires_->context->createPair(other);
    }
  } catch (const std::exception& error) {
    throw Failure(fmt::format("Gloo cannot listen at {}: {}", address, error.what()));
  }
}

Mesh::~Mesh() = default;

std::vector<uint16_t> Mesh::ports() const {
  std::vector<uint16_t> ports(wires_->context->size);
  for (int rank = 0; rank < wires_->context->size; ++rank) {
    if (const auto& pair = wires_->context->getPair(rank))
      ports[rank] = port_of(transport::tcp::Address(pair->address().bytes()).getSockaddr());
  }
  return ports;
}

void Mesh::connect(int rank, const std::string& address, uint16_t port) {
  const auto set_connecting = [this](bool is_connecting) {
    const std::lock_guard lock(wires_->mutex);
    wires_->is_connecting = is_connecting;
    if (wires_->is_aborted) throw Interrupted();
  };
  set_connecting(true);
  on_wire_to(rank, [&] {
    try {
      wires_->context->getPair(rank)->connect(transport::tcp::Address(socket_address(address, port)).bytes());
    } catch (const gloo::EnforceNotMet& error) {
      throw gloo::Exception(error.what());
    }
  });
  set_connecting(false);
}

std::shared_ptr<gloo::Context> Mesh::among(std::vector<int> ranks) {
  return std::make_shared<Circle>(std::make_shared<SomeWires>(wires_, std::move(ranks)));
}

void Mesh::abort() {
  const std::lock_guard lock(wires_->mutex);
  wires_->is_aborted = true;
  for (transport::UnboundBuffer* buffer : wires_->buffers) {
    buffer->abortWaitRecv();
    buffer->abortWaitSend();
  }
  if (!wires_->is_connecting) return;
  // All that ends a wait for a connection is a timeout, on any buffer. That closes every connection.
  try {
    wires_->context->createUnboundBuffer(nullptr, 0)->waitRecv(std::chrono::milliseconds(1));
  } catch (const gloo::Exception&) {
  }
}

}  // namespace rt::collective
