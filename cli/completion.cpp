#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

std::string flags_of(const Outline& command) {
  std::vector<std::string> names;
  for (const Outline::Flag& flag : command.flags) {
    if (flag.names[0].starts_with('-')) names.insert(names.end(), flag.names.begin(), flag.names.end());
  }
  return join(names, " ");
}

/// A function for bash and zsh, which sets `flags` and `below` for the innermost command that its arguments
/// name.
std::string lookup(const std::vector<Outline>& commands) {
  std::string text =
      "_rt_look_up() {\n  local word name=\n  for word in rt \"$@\"; do\n"
      "    [[ $word != -- ]] || { flags= below=; return; }\n    name=${name:+$name }$word\n    case $name "
      "in\n";
  for (const Outline& command : commands)
    text += fmt::format("      '{}') flags='{}' below='{}' ;;\n", command.name, flags_of(command),
                        join(command.subcommands, " "));
  return text + "      *) below= ;;\n    esac\n  done\n}\n";
}

std::string for_bash(const std::vector<Outline>& commands) {
  return lookup(commands) + R"(_rt() {
  local flags below
  _rt_look_up "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  [[ $2 != -* ]] || below=$flags
  mapfile -t COMPREPLY < <(compgen -W "$below" -- "$2")
}
complete -o default -F _rt rt
)";
}

std::string for_zsh(const std::vector<Outline>& commands) {
  return "#compdef rt\n" + lookup(commands) + R"(_rt() {
  local flags below
  _rt_look_up "${(@)words[2,CURRENT-1]}"
  [[ $PREFIX != -* ]] || below=$flags
  compadd -- ${=below} || _files
}
if [[ $funcstack[1] == _rt ]]; then _rt; else compdef _rt rt; fi
)";
}

std::string fish_text(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return quoted + "'";
}

std::string for_fish(const std::vector<Outline>& commands) {
  std::string text =
      "function __rt_in\n  string match -q -- $argv (string join ' ' -- rt (commandline -opc)[2..] "
      "'')\nend\n";
  for (const Outline& command : commands) {
    if (const size_t last = command.name.rfind(' '); last != std::string::npos)
      text +=
          fmt::format("complete -c rt -f -n \"__rt_in '{} '\" -a {} -d {}\n", command.name.substr(0, last),
                      command.name.substr(last + 1), fish_text(command.summary));
    for (const Outline::Flag& flag : command.flags) {
      if (flag.names.back().starts_with("--"))
        text += fmt::format("complete -c rt -n \"__rt_in '{} {}'\" -l {}{} -d {}\n", command.name,
                            command.subcommands.empty() ? "*" : "", flag.names.back().substr(2),
                            flag.value_name.empty() ? "" : " -r", fish_text(flag.help));
    }
  }
  return text;
}

}  // namespace

void add_completion(Command rt) {
  const auto write = std::make_shared<decltype(&for_bash)>();
  rt.subcommand("completion", "Print a script that completes rt's commands and flags",
                "source <(rt completion bash)\nrt completion fish | source")
      .argument("SHELL", "bash, zsh or fish",
                [write](const std::string& shell) {
                  *write = shell == "bash"   ? for_bash
                           : shell == "zsh"  ? for_zsh
                           : shell == "fish" ? for_fish
                                             : nullptr;
                  if (*write == nullptr)
                    throw Failure("SHELL is `" + shell + "`, but must be bash, zsh or fish");
                })
      .run([rt, write] {
        print((*write)(rt.outlines()));
        return 0;
      });
}

}  // namespace rt::cli
