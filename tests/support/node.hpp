/// One node of a test's cluster, and the faults that can befall it.
///
///     Sandbox box;
///     box.start_head({"--num-cpus", "1"});
///     const Node a = add_node(box, "a", {"--num-cpus", "2", "--labels", "zone=west"});
///     a.kill();
///     a.start({"--address", head_of(box).address()});
#pragma once

#include "base/ids.hpp"
#include "support/sandbox.hpp"

namespace rt::test {

/// How a test reaches a host. By default it is the test's own.
struct HostAccess {
  /// What goes before a command that is to run there.
  Words launcher;
  /// What goes before one of its paths, for the test to read it.
  std::string root;
};

/// A handle: the sandbox ends what is left running, and must outlive it. All calls throw a Failure if they
/// fail.
class Node {
 public:
  Node(const Sandbox& box, std::string name, std::string home, HostAccess access = {});

  const std::string& name() const { return name_; }
  /// As its own processes see it.
  const std::string& home() const { return home_; }
  /// A file in its home, as the test sees it.
  std::string file(const std::string& name) const { return access_.root + home_ + "/" + name; }
  /// These read its cluster.json. The head's own id is 0 there, and `address` is always the head's.
  NodeId id() const;
  std::string address() const;
  uint16_t raylet_port() const;

  /// With this node's RT_HOME, so that it is the home of a job that is submitted so.
  Result rt(const Words& arguments, const Environment& environment = {}, Duration timeout = patience) const;
  Process rt_in_background(const Words& arguments, const Environment& environment = {}) const;
  Json json(const Words& arguments) const;
  /// `rt start` with these flags and its name. After `kill`, the same node comes back as a new incarnation.
  void start(const Words& flags) const;

  /// Its supervisor and all below that; nothing once it has stopped.
  std::vector<ProcessEntry> processes() const;
  /// The process of a service such as "rt-raylet", or 0.
  pid_t service(std::string_view name) const;

  /// Kills all its processes at once, as a power cut would. It stays down.
  void kill() const;
  /// Kills one service, which its supervisor restarts. False if it was not running.
  bool kill_service(std::string_view name) const;
  /// Stops and continues all its processes.
  void pause() const;
  void resume() const;

 private:
  void signal_all(int signal) const;

  const Sandbox* box_;
  std::string name_;
  std::string home_;
  HostAccess access_;
};

/// The node that `start_head` started.
Node head_of(const Sandbox& box);

/// Joins a node to the sandbox's head over loopback, with its home in the sandbox's folder `node-NAME`.
Node add_node(const Sandbox& box, const std::string& name, const Words& flags = {});

}  // namespace rt::test
