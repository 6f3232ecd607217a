#include "base/text.hpp"
#include "commands.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

/// As a line of roff's text.
std::string line(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
               : letter == '`'  ? "\\(ga"
                                : std::string{letter};
  return escaped + "\n";
}

std::string entry(const std::string& term, const std::string& meaning) {
  return ".TP\n.B\n" + line(term) + line(meaning);
}

std::string section_of(const Outline& command) {
  std::string text = line(command.summary);
  for (const Outline::Flag& flag : command.flags) {
    if (flag.names.back() != "--help")
      text +=
          entry(join(flag.names, ", ") + (flag.value_name.empty() ? "" : " " + flag.value_name), flag.help);
  }
  text += ".PP\nExample:\n.RS\n.EX\n";
  for (const std::string& example : command.example) text += line(example);
  return text + ".EE\n.RE\n";
}

std::string page(const std::vector<Outline>& commands) {
  std::string text = ".TH RT 1 \"\" \"rt " RT_VERSION
                     "\"\n.SH NAME\nrt \\- run C++ tasks and actors, and train models, on a cluster\n"
                     ".SH SYNOPSIS\n.B rt\n.I COMMAND\n[flags]\n.SH DESCRIPTION\n" +
                     section_of(commands[0]) + ".SH COMMANDS\n";
  for (size_t i = 1; i < commands.size(); ++i)
    text += ".SS " + commands[i].name + "\n" + section_of(commands[i]);
  return text + ".SH ENVIRONMENT\n" +
         entry("RT_HOME", "The folder of a node's state, token and logs (default: ~/.rt)") +
         entry("RT_ADDRESS", "HOST:PORT of another cluster's head") +
         entry("TMPDIR", "Where a private cluster has its home, and where a pipe is copied") +
         entry("CXX", "The compiler of rt build (default: g++)") +
         entry("RT_TORCH_DIR", "The libtorch that rt build adds to a job") + ".SH EXIT STATUS\n" +
         entry("0", "Success") + entry("1", "A failure") + entry("2", "A command line that makes no sense") +
         entry("130, 143", "Ended by Ctrl-C, or by SIGTERM or rt job stop") +
         entry("141", "The reader of standard output went away") + ".PP\n" +
         line("A submitted job gives its own.") + ".SH SEE ALSO\n" +
         line("The manual, in share/doc/rt of the installation.");
}

}  // namespace

void add_manual(Command rt) {
  rt.subcommand("manual", "Print the manual page, as roff", "rt manual | man -l -").run([rt] {
    print(page(rt.outlines()));
    return 0;
  });
}

}  // namespace rt::cli
