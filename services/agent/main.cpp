// rt-agent: what `rt up`, `rt run`, `rt doctor` and the autoscaler run on a host. See launch/orders.hpp.
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <list>

#include "examine.hpp"
#include "hosted_node.hpp"
#include "ipc/codec.hpp"
#include "service/host.hpp"
#include "service/install.hpp"
#include "service/process.hpp"

namespace rt::agent {
namespace {

using namespace launch;

/// Only a write shows that the launcher's host has gone without a word.
constexpr Duration write_interval = 30s;

void say(const Reply& reply) { write_all(STDOUT_FILENO, to_line(ipc::to_bytes(reply))); }

class Session {
 public:
  void run() {
    say(Hello{service::host_key(), service::Install::of_this_program().prefix()});
    while (const std::optional<std::string> line = next_line()) {
      try {
        const auto order = ipc::from_bytes<Order>(from_line(std::string_view(*line).substr(mark.size())));
        say(std::visit([this](const auto& each) { return obey(each); }, order));
      } catch (const std::exception& error) {
        say(Refusal{error.what()});
      }
      if (holds_step_) return void(service::wait_readable(node_->end_fd(), never));
    }
  }

 private:
  /// Nothing once the launcher or the node has gone.
  std::optional<std::string> next_line() {
    size_t end = 0;
    while ((end = input_.find('\n')) == std::string::npos) {
      std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {node_ ? node_->end_fd() : -1, POLLIN}}};
      if (::poll(watched.data(), watched.size(), write_interval / 1ms) <= 0) {
        if (!write_all(STDOUT_FILENO, "\n")) return std::nullopt;
        continue;
      }
      if (watched[1].revents != 0) {
        write_all(STDERR_FILENO, node_->last_words());
        return std::nullopt;
      }
      std::array<char, 16384> chunk;
      const ssize_t count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
      if (count <= 0) return std::nullopt;
      input_.append(chunk.data(), count);
    }
    std::string line = input_.substr(0, end);
    input_.erase(0, end + 1);
    return line;
  }

  Reply obey(const Listen& order) {
    Listening open{network::own_presence(order.interfaces), {}, greeting_};
    for (size_t i = 0; i < order.ports.size(); ++i) {
      open.ports.push_back(greeters_
                               .emplace_back(service::Endpoint{service::all_hosts, order.ports[i]}, greeting_,
                                             order.flags.at(i))
                               .port());
    }
    return open;
  }

  Reply obey(const Probe& order) { return network::probe(order.targets, order.timeout); }

  Reply obey(const Start& order) {
    greeters_.clear();
    is_under_slurm_ = order.is_under_slurm;
    return node_.emplace(order).started();
  }

  Reply obey(const Keep&) {
    node_.value().keep();
    holds_step_ = is_under_slurm_;
    return Done{};
  }

  Reply obey(const Remove& order) {
    remove_node(service::Home(order.home));
    return Done{};
  }

  Reply obey(const ReadClock&) { return int64_t{std::chrono::system_clock::now().time_since_epoch() / 1us}; }

  Reply obey(const Examine&) { return examine(); }

  std::string input_;
  std::string greeting_ = network::new_greeting();
  std::list<network::Greeter> greeters_;
  std::optional<HostedNode> node_;
  bool is_under_slurm_ = false;
  bool holds_step_ = false;
};

}  // namespace
}  // namespace rt::agent

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--release")
    return std::puts(rt::launch::release().c_str()) < 0;
  if (argc != 1 || ::isatty(STDIN_FILENO) != 0) {
    std::fputs("error: this program is a part of rt; `rt up` and `rt run` start it\n", stderr);
    return 1;
  }
  // The end of the input is what ends the agent, so that it can clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  rt::agent::Session().run();
  return 0;
}
