#include "cluster/jobs.hpp"
#include "machine/resources.hpp"

using namespace rt::test;

namespace {

const std::string include_flag = "-I" RT_BUILD_DIR "/include";
const std::string hello = RT_SOURCE_DIR "/examples/hello/hello.cpp";

void check_refused(const Sandbox& box, const std::string& file, const std::string& cause) {
  const Result result = box.rt({"submit", file});
  INFO(result);
  CHECK(result.status == 1);
  CHECK(occurrences(result.err, "error:") == 1);
  CHECK(occurrences(result.err, cause) == 1);
  CHECK(contains(result.err, file));
}

/// As a build system of the user's own would, which does not insist that all is defined.
void compile(const Sandbox& box, const std::string& name, const std::string& source) {
  REQUIRE(run({"g++", "-shared", "-fPIC", include_flag, box.write(name + ".cpp", source), "-o",
               box.path(name + ".so")})
              .status == 0);
}

}  // namespace

TEST_CASE("a library that cannot run is refused once, with the cause") {
  const Sandbox box;
  check_refused(box, "absent.so", "No such file");
  box.write("notes.so", "not a library at all");
  check_refused(box, "notes.so", "not a shared library");
  compile(box, "idle", "int helper() { return 1; }");
  check_refused(box, "idle.so", "no `main`");
  compile(box, "broken", "int missing(int); int main() { return missing(1); }");
  check_refused(box, "broken.so", "undefined symbol `missing(int)`");
  compile(box, "future",
          "#include <rt/abi.h>\nextern \"C\" const rt_job* rt_job_entry() { static rt_job job{99}; return "
          "&job; }");
  check_refused(box, "future.so", "version 99");
  box.write("cut.so", rt::read_file(box.path("idle.so")).substr(0, 2000));
  check_refused(box, "cut.so", "short");
}

TEST_CASE("the design's example prints 2411 with a head and with none, even with hidden symbols") {
  const Sandbox box;
  REQUIRE(box.rt({"build", hello, "-o", "job.cpp.so", "-fvisibility=hidden", "-Wall", "-Wextra", "-Werror"})
              .status == 0);
  CHECK(box.rt({"submit", "job.cpp.so", "--num-cpus", "2"}).out == "2411\n");
  box.start_head({"--num-cpus", "2"});
  CHECK(box.rt({"submit", "job.cpp.so"}).out == "2411\n");
}

TEST_CASE("the other examples print what they promise") {
  const Sandbox box;
  CHECK(box.rt({"submit", RT_BUILD_DIR "/examples/tree.so"}).out == "499999500000\n");
  CHECK(box.rt({"submit", RT_BUILD_DIR "/examples/queue.so"}).out == "first second\n");
  CHECK(box.rt({"submit", RT_BUILD_DIR "/examples/allreduce.so"}).out == "y = 3.00 x + 1.00\n");
  CHECK(box.rt({"submit", RT_BUILD_DIR "/examples/await.so"}).out == "9 16 9, 2 computed\n");
}

TEST_CASE("calling rt from a global initialiser is an error that says so") {
  const Sandbox box;
  box.write("early.cpp", "#include <rt/rt.hpp>\nconst auto early = rt::put(1);\nint main() {}");
  const Result result = box.rt({"submit", "early.cpp"});
  INFO(result);
  CHECK(result.status != 0);
  CHECK(occurrences(result.err, "global initialiser") == 1);
}

TEST_CASE("a wrong argument is one short compile error") {
  const Sandbox box;
  for (const auto& [call, cause] : {std::pair{"rt::remote<f>(\"x\")", "neither converts"},
                                    {"rt::remote<f>(1, 2)", "wrong number"},
                                    {"rt::spawn<S>(\"x\")", "no constructor"},
                                    {"rt::put(S{})", "rt::Codec"}}) {
    const std::string source =
        std::string(
            "#include <rt/rt.hpp>\nint f(int x) { return x; }\nstruct S { int a[2]; };\nint main() { ") +
        call + "; }";
    const Result result =
        run({"g++", "-std=c++20", "-fsyntax-only", include_flag, box.write("wrong.cpp", source)});
    INFO(result);
    CHECK(occurrences(result.err, "error:") == 1);
    CHECK(contains(result.err, cause));
    CHECK(occurrences(result.err, "\n") < 25);
  }
}

TEST_CASE("one job calls another's named actor by name and signature") {
  const Sandbox box;
  box.start_head();
  box.write("host.cpp", R"(#include <rt/rt.hpp>
    #include <unistd.h>
    struct Bank { int add(int n) { return total += n; } int scale(int n) { return total *= n; } int total = 40; };
    int main() { rt::expose<Bank, &Bank::add, &Bank::scale>(); rt::with({.name = "bank"}).spawn<Bank>(); puts("open"); pause(); })");
  box.write("guest.cpp", R"(#include <rt/rt.hpp>
    struct Bank { int add(int) { return 0; } int scale(double) { return 0; } };
    int main() {
      const auto bank = rt::find<Bank>("bank");
      printf("%d\n", rt::get(bank.call<&Bank::add>(2)));
      try { rt::get(bank.call<&Bank::scale>(2)); } catch (const rt::TypeMismatch& error) { puts(error.what()); }
    })");
  const Process host = box.rt_in_background({"submit", "host.cpp"});
  REQUIRE(host.wait_for_output("open"));
  const Result guest = box.rt({"submit", "guest.cpp"});
  INFO(guest);
  CHECK(guest.out.starts_with("42\n"));
  CHECK(contains(guest.out, "`Bank::scale`"));
}

TEST_CASE("system CPUs and overhead are enforced by affinity, where pinning cannot hurt") {
  const Sandbox box;
  CHECK(box.rt(scenario("cores", {"--num-cpus", "4096", "--system-cpus", "1"})).out ==
        box.rt(scenario("cores", {"--num-cpus", "4096", "--system-cpus", "0"})).out);
  const rt::machine::Machine machine = rt::machine::detect();
  if (machine.cores.size() < 2 || !rt::machine::node_resources({}, machine).may_pin) {
    MESSAGE("skipped: it needs two whole cores and no other raylet on this host");
    return;
  }
  const int cores = std::stoi(box.rt(scenario("cores", {"--num-cpus", "4096"})).out);
  const auto counts = [](int plain, int with_overhead) {
    return std::to_string(plain) + " " + std::to_string(with_overhead) + "\n";
  };
  CHECK(box.rt(scenario("cores", {"--system-cpus", "0"})).out == counts(cores, cores - 1));
  CHECK(box.rt(scenario("cores", {"--system-cpus", "1"})).out == counts(cores - 1, std::max(1, cores - 2)));
}
