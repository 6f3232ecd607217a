#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "service/terminal_text.hpp"
#include "support/compiler.hpp"
#include "support/library_file.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

struct BuildOptions {
  std::vector<std::string> inputs;
  std::string output;
  bool show_command = false;
};

int build(const BuildOptions& options) {
  const auto source = std::ranges::find_if(
      options.inputs, [](const std::string& word) { return !word.starts_with('-') && is_source_file(word); });
  if (source == options.inputs.end()) throw UsageError("`rt build` needs a C++ source file, such as job.cpp");
  expect_file(*source);
  const std::string output = options.output.empty() ? *source + ".so" : options.output;
  if (is_source_file(output)) throw UsageError("-o names a source file, which the library would replace");
  std::vector<std::string> command = compiler_command(options.inputs, output);
  if (options.show_command) {
    for (std::string& word : command) word = service::shell_word(word);
    print(join(command, " ") + "\n");
    return 0;
  }
  const Interrupt interrupt;
  if (!compile(command, *source, interrupt)) return interrupt.exit_status();
  print_to_stderr("Built " + output + "\n");
  return 0;
}

}  // namespace

void add_build(Command rt) {
  const auto options = std::make_shared<BuildOptions>();
  rt.subcommand("build", "Build a job's library from its sources; other flags go to the compiler",
                "rt build job.cpp\nrt build job.cpp model.cpp -o job.so -Iinclude -lz")
      .option("-o,--out,--output", "FILE", "The library to write (default: the first source's name, and .so)",
              options->output)
      .flag("--show-command", "Print the compiler's command line, and build nothing", options->show_command)
      .others("SOURCE... [COMPILER FLAGS...]", options->inputs)
      .run([options] { return build(*options); });
}

}  // namespace rt::cli
