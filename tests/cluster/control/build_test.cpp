#include <filesystem>

#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "build passes on further sources and flags") {
  write("my headers/answer.h", "int answer();\n");
  write("answer.cpp", "int answer() { return ANSWER; }\n");
  write(
      "job.cpp",
      "#include <rt/rt.hpp>\n#include \"answer.h\"\nint main() { return rt::get(rt::remote<answer>()); }\n");
  const Result built =
      rt({"build", "job.cpp", "answer.cpp", "-I", "my headers", "-DANSWER=42", "-O0", "-lm"});
  INFO(built);
  REQUIRE(built.status == 0);
  CHECK(rt({"submit", "job.cpp.so"}).status == 42);
}

TEST_CASE_FIXTURE(Sandbox, "an undefined function is a link error") {
  write("job.cpp", "int missing();\nint main() { return missing(); }\n");
  const Result built = rt({"build", "job.cpp", "-o", "job.so"});
  CHECK(built.status == 1);
  CHECK(contains(built.err, "missing()"));
  CHECK(contains(built.err, "error: cannot build job.cpp"));
  CHECK_FALSE(std::filesystem::exists(path("job.so")));
}

TEST_CASE_FIXTURE(Sandbox, "submit builds a source file first, and leaves no library behind") {
  write("job.cpp", "#include <rt/rt.hpp>\nint main() { return 7; }\n");
  CHECK(rt({"submit", "job.cpp"}).status == 7);
  CHECK(list_folder(path()) == Words{"job.cpp", "tmp"});
  write("job.cpp", "int main() { return }\n");
  CHECK(contains(rt({"submit", "job.cpp"}).err, "error: cannot build job.cpp"));
  CHECK(is_clean(*this));
}

TEST_CASE_FIXTURE(Sandbox, "CXX chooses the compiler") {
  write("job.cpp", "");
  CHECK(rt({"build", "--show-command", "job.cpp"}, {{"CXX", "ccache c++"}})
            .out.starts_with("ccache c++ -std=c++20"));
  check_error(rt({"build", "job.cpp"}, {{"CXX", "no-such-compiler"}}), "cannot run no-such-compiler");
}

}  // namespace
}  // namespace rt::test
