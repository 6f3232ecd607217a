// The job of these tests. Its first argument says what it does, and it waits for files that the test makes.
#include <unistd.h>

#include <filesystem>
#include <rt/rt.hpp>

namespace {

const std::string markup = "<img src=x onerror=\"document.title='broken'\"><b>&amp;</b>";

void await_file(const std::string& name) {
  while (!std::filesystem::exists(name)) ::usleep(5000);
}

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

int hold(const std::string& gate) {
  say("holding until " + gate);
  await_file(gate);
  return 1;
}
int nap(int ms) { return ::usleep(ms * 1000); }
int combine(int a, int b) { return a + b + nap(10); }
int empty() { return 0; }
int parse(const std::string& text) { throw std::runtime_error("cannot parse " + text); }

struct Keeper {
  int rest(int ms) { return nap(ms); }
};

/// With 2 CPUs: two tasks run, one waits for a CPU, and one for its arguments.
void block() {
  const auto keeper = rt::with({.name = markup}).spawn<Keeper>();
  const auto object = rt::put(std::vector<char>(300'000));
  const auto reservation = rt::reserve({{.cpus = 0, .resources = {{"disk", 1}}}});
  rt::Run(markup).log(markup, 0, 1, markup);
  rt::Run(markup).table(markup, {markup}, {{markup}});
  say(markup);
  const auto first = rt::remote<hold>("first");
  const auto second = rt::with({.overhead_cpus = 0.5}).remote<hold>("second");
  const auto third = rt::with({.name = markup}).remote<hold>("third");
  rt::get(rt::remote<combine>(first, third));
}

void fail() { rt::get(rt::remote<combine>(rt::remote<parse>(markup), rt::remote<empty>())); }

/// Two stages, of which the second is a join.
void stages() {
  const auto named = [](const char* name) { return rt::with({.name = name}); };
  const auto keeper = rt::with({.concurrency = 2}).spawn<Keeper>();
  rt::get(std::vector{keeper.call<&Keeper::rest>(300), keeper.call<&Keeper::rest>(300)});
  rt::get(named("load").remote<nap>(10));
  const auto brief = named("brief").remote<nap>(1);
  rt::get(named("join").remote<combine>(brief, named("long").remote<nap>(500)));
}

void flood(int tasks) {
  for (int left = tasks; left > 0; left -= 10'000) {
    std::vector<rt::Ref<int>> batch(std::min(left, 10'000));
    for (rt::Ref<int>& task : batch) task = rt::remote<empty>();
    rt::get(batch);
  }
}

void chatter(int lines) {
  for (int line = 0; line < lines; ++line) std::printf("line %d of the chatter\n", line);
}

const rt::metrics::Counter rows("rows", "Rows that\nwere \\read.");

void measure(int index) {
  rows.add(10);
  rows.with({{"source", "a \"b\" \\ \n \xff"}}).add();
  rt::metrics::Histogram("batch_seconds", "How long a batch took.", {1, 10}).observe(index * 5);
  rt::Run("shared").log("score", index, index * index, rt::context().node);
}

void publish() {
  std::vector<rt::Ref<void>> tasks;
  for (int index = 3; index >= 0; --index)
    tasks.push_back(rt::with({.node = index % 2 ? "far" : "near"}).remote<measure>(index));
  for (const auto& task : tasks) rt::get(task);
  rt::metrics::Gauge("depth").set(7.5);
  const rt::Run run("long");
  for (int step = 0; step < 100'000; ++step) run.log("loss", step, -step);
  run.log("loss", 0, NAN);
  run.table("board", {"model"}, {{"replaced"}});
  run.table("board", {"model", "score"}, {{"a", 0.5}, {"b", NAN}});
  run.table("appendix", {"note"}, {});
  await_file("end");
}

template <class Mistake>
void show_refusal(Mistake mistake) {
  try {
    mistake();
  } catch (const rt::InvalidArgument& error) {
    say(error.what());
  }
}

void misuse() {
  show_refusal([] { rt::Run(""); });
  show_refusal([] { rt::Run("run").log("loss", NAN, 1); });
  show_refusal([] { rt::Run("run").table("ragged", {"a"}, {{1, 2}}); });
  show_refusal([] { rt::Run("run").table("huge", {"a"}, {{std::string(300'000, 'x')}}); });
  show_refusal([] { rt::metrics::Gauge("no spaces"); });
  show_refusal([] { rt::metrics::Gauge("rt_jobs"); });
  show_refusal([] { rt::metrics::Histogram("sizes", "", {2, 1}); });
  show_refusal([] { rows.add(-1); });
  rt::metrics::Gauge("twice").set(1);
  rt::metrics::Histogram("twice", "", {1}).observe(1);
  rt_publish("\2\0\0\0\xff", 5);
  for (int index = 0; index < 1000; ++index) rt::Run("run " + std::to_string(index));
}

void crowd() {
  const rt::Run run("crowd");
  for (int step = 0; step < 1000; ++step) {
    for (int line = 0; line < 200; ++line) run.log("loss", step, line, std::to_string(line));
  }
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> plain{{"block", block},     {"fail", fail},     {"stages", stages},
                                                {"publish", publish}, {"misuse", misuse}, {"crowd", crowd}};
  const std::map<std::string, void (*)(int)> counted{{"flood", flood}, {"chatter", chatter}};
  plain.contains(argv[1]) ? plain.at(argv[1])() : counted.at(argv[1])(std::stoi(argv[2]));
}
