/// Subcommands and their flags, behind a header that has none of CLI11, which is slow to compile.
///
///     void add_greet(Command rt) {
///       auto name = std::make_shared<std::string>("world");
///       rt.subcommand("greet", "Say hello", "rt greet --name Ada")
///           .option("--name", "TEXT", "Whom to greet", *name)
///           .run([name] { print("hello " + *name + "\n"); return 0; });
///     }
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "support/quantities.hpp"

namespace CLI {
class App;
}

namespace rt::cli {

/// The command line makes no sense. It gives status 2, where any other Failure gives 1.
class UsageError : public Failure {
 public:
  using Failure::Failure;
};

/// What a command's help has.
struct Outline {
  struct Flag {
    /// Such as "-o" and "--out". A positional argument has one, with no dash.
    std::vector<std::string> names;
    /// Empty if it takes none.
    std::string value_name;
    std::string help;
  };
  /// Such as "rt job list".
  std::string name;
  std::string summary;
  std::vector<std::string> example;
  std::vector<Flag> flags;
  /// Their last words.
  std::vector<std::string> subcommands;
};

/// A handle to `rt` or one of its subcommands. What a flag writes to must live until the command has run.
class Command {
 public:
  /// A Failure thrown from it is a usage error, unless the value is a FILE: then the file is at fault.
  using Reader = std::function<void(const std::string&)>;

  /// Builds the commands with `define`, runs the one that the arguments name, and prints any error.
  /// Returns the exit status.
  static int main(int argc, char** argv, const std::function<void(Command)>& define);

  /// `example` ends its help, and may have several lines.
  Command subcommand(const std::string& name, const std::string& summary, const std::string& example);

  Command& flag(const std::string& names, const std::string& help, bool& value);
  Command& flag(const std::string& names, const std::string& help, const std::function<void()>& set);
  /// An option that may be given several times.
  Command& repeated(const std::string& names, const std::string& value_name, const std::string& help,
                    std::vector<std::string>& values);
  /// As `repeated`. If the command's own arguments come before it, it also takes all the words that follow
  /// it, as a shell makes of a pattern.
  Command& lists(const std::string& name, const std::string& value_name, const std::string& help,
                 std::vector<std::string>& values);
  Command& option(const std::string& names, const std::string& value_name, const std::string& help,
                  const Reader& read);
  Command& option(const std::string& names, const std::string& value_name, const std::string& help,
                  std::string& value);
  /// An option whose every value is read.
  Command& each(const std::string& names, const std::string& value_name, const std::string& help,
                const Reader& read);
  /// A positional argument that must be given.
  Command& argument(const std::string& name, const std::string& help, const Reader& read);
  /// One or more positional arguments.
  Command& arguments(const std::string& name, const std::string& help, std::vector<std::string>& values);
  /// Takes the words after `--`. `usage` stands for them in the help.
  Command& trailing(const std::string& usage, std::vector<std::string>& words);
  /// Takes, in order, every word that is none of this command's own flags. It then has no `argument`.
  Command& others(const std::string& usage, std::vector<std::string>& words);
  /// Takes the words from the first that is neither a flag nor a flag's value, or after `--`. Each flag
  /// before them goes through `respell`, which gives the name that this command has for it.
  Command& program(std::vector<std::string>& words, std::function<std::string(const std::string&)> respell);
  /// Gives advice on a word that the command does not take, or "" if it has none.
  Command& advise(std::function<std::string(const std::string&)> advice);
  /// What the command does. It returns the exit status.
  void run(std::function<int()> action);
  /// Of this command, and then of all below it.
  std::vector<Outline> outlines() const;

 private:
  struct Parser;
  Command(Parser& parser, CLI::App& app) : parser_(&parser), app_(&app) {}

  Parser* parser_;
  CLI::App* app_;
};

}  // namespace rt::cli
