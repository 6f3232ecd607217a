// Work for a cluster that grows.
//
//     hold COUNT CPUS FILE    that many tasks, each of which prints its node and runs until the file is there
//     team COUNT              that many actors, each on a node of its own
#include <filesystem>
#include <rt/rt.hpp>
#include <thread>

namespace {

void hold(const std::string& file) {
  std::printf("holding on %s\n", rt::context().node.c_str());
  while (!std::filesystem::exists(file)) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const int count = std::stoi(words.at(1));
  if (words[0] == "team") {
    rt::get(rt::reserve(std::vector<rt::Resources>(count, {.cpus = 1}), rt::Strategy::strict_spread).ready());
    std::printf("%zu nodes\n", rt::nodes().size());
    return 0;
  }
  std::vector<rt::Ref<void>> tasks(count);
  for (rt::Ref<void>& task : tasks)
    task = rt::with({.cpus = std::stod(words.at(2))}).remote<hold>(words.at(3));
  rt::get(tasks);
}
