#include "support/command.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <map>
#include <sstream>

#include "base/text.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;
constexpr size_t help_column = 32;

std::string example_text(const std::string& example) {
  return "Example:\n  " + join(split(example, '\n'), "\n  ");
}

CLI::callback_t callback(const Command::Reader& read, const std::string& value_name) {
  return [read, is_file = value_name == "FILE"](const CLI::results_t& values) {
    try {
      read(values.back());
    } catch (const Failure& failure) {
      if (is_file) throw;
      throw UsageError(failure.what());
    }
    return true;
  };
}

/// Ends the usage line with words that CLI11 does not parse.
class UsageWith : public CLI::Formatter {
 public:
  explicit UsageWith(std::string operands) : operands_(std::move(operands)) { column_width(help_column); }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    return std::string(trim(Formatter::make_usage(app, std::move(name)))) + " " + operands_ + "\n";
  }

 private:
  std::string operands_;
};

}  // namespace

struct Command::Parser {
  /// What CLI11 does not keep about a command.
  struct Extras {
    std::function<int()> action;
    std::vector<std::string>* trailing = nullptr;
    std::vector<std::string>* others = nullptr;
    std::function<std::string(const std::string&)> advice;
    std::function<std::string(const std::string&)> respell;
  };

  /// The innermost command that the arguments have named so far.
  CLI::App* chosen() {
    CLI::App* app = &root;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return app;
  }

  CLI::App* subcommand_named(const std::string& name) {
    const auto named = root.get_subcommands([&](CLI::App* app) { return app->get_name() == name; });
    return named.empty() ? nullptr : named[0];
  }

  std::string chosen_name() {
    std::string name;
    for (CLI::App* app = chosen(); app != &root; app = app->get_parent())
      name.insert(0, " " + app->get_name());
    if (name.empty() && subcommand_named(first_word) != nullptr) name = " " + first_word;
    return "rt" + name;
  }

  /// For a subcommand that takes a program: respells its flags, and puts `--` before the program.
  std::vector<std::string> set_program_apart(const std::vector<std::string>& words) {
    CLI::App* named = subcommand_named(first_word);
    if (named == nullptr || !extras[named].respell) return words;
    const Extras& command = extras[named];
    std::vector<std::string> result{words[0]};
    auto word = words.begin() + 1;
    for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
      const size_t equals = word->find('=');
      const std::string given = word->substr(0, equals);
      const std::string name = command.respell(given);
      const CLI::Option* option = named->get_option_no_throw(name);
      if (option == nullptr) {
        const std::string advice = command.advice ? command.advice(name) : "";
        throw UsageError(
            fmt::format("`rt {}` takes no `{}`{}", words[0], given, advice.empty() ? "" : "\n  " + advice));
      }
      result.push_back(name);
      if (equals != std::string::npos) {
        if (option->get_items_expected_max() == 0) throw UsageError(given + " takes no value");
        result.push_back(word->substr(equals + 1));
      } else if (option->get_items_expected_max() > 0 && word + 1 != words.end()) {
        result.push_back(*++word);
      }
    }
    if (word != words.end() && *word != "--") result.emplace_back("--");
    result.insert(result.end(), word, words.end());
    return result;
  }

  /// Whether the subcommand's own arguments have begun before the first flag that takes a list.
  bool has_argument_before_lists(const std::vector<std::string>& words) {
    const CLI::App* command = subcommand_named(first_word);
    for (size_t i = 1; command != nullptr && i < words.size(); ++i) {
      if (words[i] == "-" || !words[i].starts_with('-')) return true;
      const CLI::Option* option = command->get_option_no_throw(words[i]);
      if (std::ranges::count(lists, option) > 0) return false;
      if (option != nullptr && option->get_items_expected_max() > 0) ++i;
    }
    return false;
  }

  int run(const std::vector<std::string>& given) {
    first_word = given.empty() ? "" : given[0];
    const std::vector<std::string> words = set_program_apart(given);
    const auto dashes = std::find(words.begin(), words.end(), "--");
    std::vector<std::string> reversed(std::make_reverse_iterator(dashes), words.rend());
    if (has_argument_before_lists(words)) {
      for (CLI::Option* list : lists) list->expected(1, -1)->allow_extra_args();
    }
    try {
      root.parse(reversed);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      const int status = root.exit(request, text);
      print(text.str());
      return status;
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    const Extras& command = extras[chosen()];
    const std::vector<std::string> unknown = root.remaining(true);
    if (command.others != nullptr) {
      *command.others = unknown;
    } else if (!unknown.empty()) {
      std::string message = fmt::format("`{}` takes no `{}`", chosen_name(), unknown.front());
      const std::string advice = command.advice ? command.advice(unknown.front()) : "";
      if (!advice.empty()) message += "\n  " + advice;
      if (command.trailing != nullptr) message += "\n  put the job's own arguments after `--`";
      throw UsageError(message);
    }
    if (dashes != words.end()) {
      std::vector<std::string>* taker = command.trailing != nullptr ? command.trailing : command.others;
      if (taker == nullptr) throw UsageError(fmt::format("`{}` takes nothing after `--`", chosen_name()));
      taker->insert(taker->end(), dashes + 1, words.end());
    }
    if (command.action) return command.action();
    print_to_stderr(root.help());
    return usage_status;
  }

  CLI::App root{"rt runs C++ functions and objects in parallel, as tasks and actors.", "rt"};
  std::map<CLI::App*, Extras> extras;
  std::vector<CLI::Option*> lists;
  std::string first_word;
};

int Command::main(int argc, char** argv, const std::function<void(Command)>& define) {
  Parser parser;
  parser.root.set_version_flag("--version", "rt " RT_VERSION, "Print the version and exit");
  parser.root.footer(example_text("rt start --head\nrt submit job.cpp\nrt stop"));
  parser.root.allow_extras();
  parser.root.require_subcommand(0, 1);
  parser.root.get_formatter()->column_width(help_column);
  try {
    define(Command(parser, parser.root));
    return parser.run({argv + 1, argv + argc});
  } catch (const OutputClosed&) {
    return OutputClosed::status;
  } catch (const UsageError& error) {
    print_error(fmt::format("{}\n  see `{} --help`", error.what(), parser.chosen_name()));
    return usage_status;
  } catch (const std::exception& error) {
    print_error(error.what());
    return failure_status;
  }
}

Command Command::subcommand(const std::string& name, const std::string& summary, const std::string& example) {
  return {*parser_, *app_->add_subcommand(name, summary)->footer(example_text(example))};
}

Command& Command::flag(const std::string& names, const std::string& help, bool& value) {
  return flag(names, help, [&value] { value = true; });
}

Command& Command::flag(const std::string& names, const std::string& help, const std::function<void()>& set) {
  app_->add_flag_callback(names, set, help);
  return *this;
}

Command& Command::repeated(const std::string& names, const std::string& value_name, const std::string& help,
                           std::vector<std::string>& values) {
  const auto keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  app_->add_option(names, CLI::callback_t(keep), help)->type_name(value_name)->take_all();
  return *this;
}

Command& Command::lists(const std::string& name, const std::string& value_name, const std::string& help,
                        std::vector<std::string>& values) {
  repeated(name, value_name, help, values);
  parser_->lists.push_back(app_->get_option(name));
  return *this;
}

Command& Command::option(const std::string& names, const std::string& value_name, const std::string& help,
                         const Reader& read) {
  app_->add_option(names, callback(read, value_name), help)->type_name(value_name)->take_last();
  return *this;
}

Command& Command::option(const std::string& names, const std::string& value_name, const std::string& help,
                         std::string& value) {
  return option(names, value_name, help, [&value](const std::string& text) { value = text; });
}

Command& Command::each(const std::string& names, const std::string& value_name, const std::string& help,
                       const Reader& read) {
  const auto read_all = [one = callback(read, value_name)](const CLI::results_t& values) {
    return std::all_of(values.begin(), values.end(), [&](const std::string& value) { return one({value}); });
  };
  app_->add_option(names, CLI::callback_t(read_all), help)->type_name(value_name)->take_all();
  return *this;
}

Command& Command::argument(const std::string& name, const std::string& help, const Reader& read) {
  app_->add_option(name, callback(read, ""), help)->required();
  return *this;
}

Command& Command::arguments(const std::string& name, const std::string& help,
                            std::vector<std::string>& values) {
  repeated(name, "", help, values);
  app_->get_option(name)->expected(1, -1)->allow_extra_args()->required();
  return *this;
}

Command& Command::trailing(const std::string& usage, std::vector<std::string>& words) {
  app_->formatter(std::make_shared<UsageWith>(usage));
  parser_->extras[app_].trailing = &words;
  return *this;
}

Command& Command::others(const std::string& usage, std::vector<std::string>& words) {
  app_->formatter(std::make_shared<UsageWith>(usage));
  parser_->extras[app_].others = &words;
  return *this;
}

Command& Command::program(std::vector<std::string>& words,
                          std::function<std::string(const std::string&)> respell) {
  parser_->extras[app_].respell = std::move(respell);
  return trailing("COMMAND...", words);
}

Command& Command::advise(std::function<std::string(const std::string&)> advice) {
  parser_->extras[app_].advice = std::move(advice);
  return *this;
}

void Command::run(std::function<int()> action) { parser_->extras[app_].action = std::move(action); }

std::vector<Outline> Command::outlines() const {
  std::vector<Outline> all{{app_->get_name(), app_->get_description()}};
  for (const std::string& line : split(app_->get_footer(), '\n')) {
    if (line.starts_with("  ")) all[0].example.push_back(line.substr(2));
  }
  for (const CLI::Option* option : app_->get_options()) {
    const bool has_value = option->nonpositional() && option->get_items_expected_max() > 0;
    Outline::Flag flag{{}, has_value ? option->get_type_name() : "", option->get_description()};
    for (const std::string& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (flag.names.empty()) flag.names.push_back(option->get_name(true));
    all[0].flags.push_back(std::move(flag));
  }
  for (CLI::App* below : app_->get_subcommands([](CLI::App*) { return true; })) {
    all[0].subcommands.push_back(below->get_name());
    for (Outline& outline : Command(*parser_, *below).outlines()) {
      outline.name.insert(0, app_->get_name() + " ");
      all.push_back(std::move(outline));
    }
  }
  return all;
}

}  // namespace rt::cli
