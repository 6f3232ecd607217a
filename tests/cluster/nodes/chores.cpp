// The job of these tests. Its first argument says what it does. A node has a custom resource of its own name,
// by which work is sent there, and the tests give their cues by making files.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <rt/rt.hpp>
#include <string>
#include <vector>

namespace {

using Words = std::vector<std::string>;
using Numbers = std::vector<uint64_t>;

constexpr size_t mib = 1 << 20;

rt::Options on(const std::string& node) { return {.cpus = 0, .resources = {{node, 1}}, .retries = 0}; }

void say(const std::string& text) {
  std::puts(text.c_str());
  std::fflush(stdout);
}

bool exists(const std::string& file) { return ::access(file.c_str(), F_OK) == 0; }

std::string await_cue(const std::string& file) {
  say("waiting for " + file);
  while (!exists(file)) ::usleep(2000);
  return rt::context().node;
}

int shell(const std::string& command) {
  const int status = std::system(command.c_str());
  return status == 0 ? 0 : 1;
}

void last_words(int lines) {
  for (int line = 1; line <= lines; ++line) std::printf("line %d.\n", line);
  std::fputs("unfinished", stderr);
  ::_exit(3);
}

void spin(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

/// The first attempt never stops taking memory.
int eat_memory(int pause_us) {
  if (rt::context().attempt > 0) return rt::context().attempt;
  for (std::vector<std::vector<char>> meals;; ::usleep(pause_us)) meals.emplace_back(mib, 'x');
}

struct Counter {
  int add(int amount) { return total += amount; }
  void tell() const { say("the total is " + std::to_string(total)); }
  int total = 0;
};

int square(int number) { return number * number; }

void work_through_outage(const std::string& node) {
  rt::Options options = on(node);
  options.name = "tally";
  const rt::Actor<Counter> counter = rt::with(options).spawn<Counter>();
  rt::get(counter.call<&Counter::add>(rt::with(on(node)).remote<square>(0)));
  await_cue("down");
  // Long enough for the node to forget a kind of task that it has none of.
  ::usleep(1'000'000);
  int total = 0;
  for (int i = 1; i <= 100; ++i)
    total = rt::get(counter.call<&Counter::add>(rt::with(on(node)).remote<square>(i)));
  say("carried on to " + std::to_string(total));
  await_cue("end");
}

void leave_tally_behind(const std::string& node) {
  rt::Options options = on(node);
  options.name = "tally";
  options.detached = true;
  rt::get(rt::with(options).spawn<Counter>().call<&Counter::add>(7));
}

void fill_store() {
  std::vector<rt::Ref<std::vector<char>>> kept;
  try {
    while (kept.size() < 1000)
      kept.push_back(rt::put(std::vector<char>(mib, static_cast<char>(kept.size()))));
  } catch (const rt::OutOfDisk& error) {
    say(std::string("OutOfDisk: ") + error.what());
  }
  kept.resize(1);
  say("the first starts with " + std::to_string(rt::get(kept[0]).at(0)));
}

/// Too large to travel inline, so that a dead node takes copies with it.
constexpr uint64_t block_size = 20'000;
constexpr uint64_t blocks_per_round = 24;

Numbers make_block(uint64_t index) {
  ::usleep(10'000);
  Numbers block(block_size);
  std::iota(block.begin(), block.end(), index * block_size);
  return block;
}

Numbers add_blocks(std::span<const uint64_t> left, Numbers right) {
  for (size_t i = 0; i < right.size(); ++i) right[i] += left[i];
  return right;
}

struct Adder {
  uint64_t sum(std::span<const uint64_t> block) {
    return std::accumulate(block.begin(), block.end(), uint64_t{0});
  }
};

/// Adds up 0, 1, 2 and so on, by a tree of tasks and an actor, until the cue.
void count_until(const std::string& cue) {
  const auto stubborn = rt::with({.retries = rt::unlimited});
  const auto adder =
      rt::with({.resources = {{"mortal", 1}}, .retries = rt::unlimited, .restarts = rt::unlimited})
          .spawn<Adder>();
  uint64_t blocks = 0;
  uint64_t sum = 0;
  while (!exists(cue)) {
    std::vector<rt::Ref<Numbers>> tree;
    while (tree.size() < blocks_per_round) tree.push_back(stubborn.remote<make_block>(blocks++));
    for (size_t i = 0; i + 1 < tree.size(); i += 2)
      tree.push_back(stubborn.remote<add_blocks>(tree[i], tree[i + 1]));
    sum += rt::get(adder.call<&Adder::sum>(tree.back()));
    say("round");
  }
  say("answer " + std::to_string(blocks * block_size) + " " + std::to_string(sum));
}

}  // namespace

int main(int argc, char** argv) {
  const Words words(argv + 1, argv + argc);
  const std::string& chore = words.at(0);
  if (chore == "cue") await_cue(words.at(1));
  if (chore == "cue-on") say("ran on " + rt::get(rt::with(on(words.at(1))).remote<await_cue>(words.at(2))));
  if (chore == "here") return shell(words.at(1));
  if (chore == "shell") return rt::get(rt::with(on(words.at(1))).remote<shell>(words.at(2)));
  if (chore == "crash") rt::get(rt::with(on(words.at(1))).remote<last_words>(std::stoi(words.at(2))));
  if (chore == "spin") {
    std::vector<rt::Ref<void>> tasks(std::stoi(words.at(2)));
    for (rt::Ref<void>& task : tasks) task = rt::with(on(words.at(1))).remote<spin>(std::stod(words.at(3)));
    rt::get(tasks);
  }
  if (chore == "eat")
    say("attempt " + std::to_string(rt::get(rt::remote<eat_memory>(std::stoi(words.at(1))))));
  if (chore == "outage") work_through_outage(words.at(1));
  if (chore == "tally") say(std::to_string(rt::get(rt::find<Counter>("tally").call<&Counter::add>(0))));
  if (chore == "detach") leave_tally_behind(words.at(1));
  if (chore == "tell") rt::get(rt::find<Counter>("tally").call<&Counter::tell>());
  if (chore == "fill") fill_store();
  if (chore == "count") count_until(words.at(1));
  return 0;
}
