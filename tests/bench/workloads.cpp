#include "workloads.hpp"

#include <rt/rt.hpp>

int main(int, char** argv) {
  const std::map<std::string, std::function<void()>> workloads = {
      {"stencil", stencil},
      {"load", under_load},
      {"overhead", overhead_reservation},
      {"queued", [argv] { queued_tasks(std::stoul(argv[2])); }},
      {"abandon", [argv] { abandon_tasks(std::stoul(argv[2])); }},
      {"wide", wide_and_many},
      {"across", across_nodes},
  };
  workloads.at(argv[1])();
  return 0;
}
