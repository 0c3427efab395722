// Parses the command line and runs one command.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <iostream>
#include <limits>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/files.h"

namespace ambit::cli {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

constexpr const char* kFooter = R"(Examples:
  ambit demo
  ambit query --entities map.csv 'sphere(0,0,0; 30) and not any_tag(4)'
  ambit pairs --entities units.csv --within 0.5
  ambit cast --level dungeon.obj --file segments.csv --first
  ambit replay match.csv --watch-radius 10
  ambit track project circuit.csv lap.csv --follow
  ambit serve --listen unix:/tmp/ambit.sock

Run 'ambit COMMAND --help' for a command's flags and examples.)";

// The flags of every command, as the parser knows them.
class FlagTable {
 public:
  void Add(CLI::App& app, const Flag& flag) {
    CLI::Option* option =
        std::visit([&](const auto& value) { return AddOption(app, flag, value); }, flag.value);
    if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
    option->type_name(flag.value_name)->envname(flag.variable)->required(flag.required);
    entries_.push_back({flag, &app, option});
  }

  void NoteWhichWereGiven() const {
    for (const Entry& entry : entries_) {
      if (entry.flag.given != nullptr) *entry.flag.given = entry.Given();
    }
  }

  // The parser blames the flag for a bad value, even one from the environment.
  std::string Explain(const std::string& error) const {
    for (const Entry& entry : entries_) {
      if (entry.option->count() > 0 && !entry.Given() &&
          error.find(entry.flag.name) != std::string::npos) {
        return error + " (set by " + entry.flag.variable + ")";
      }
    }
    return error;
  }

 private:
  struct Entry {
    bool Given() const { return std::ranges::count(app->parse_order(), option) > 0; }

    Flag flag;
    const CLI::App* app;
    const CLI::Option* option;
  };

  static CLI::Option* AddOption(CLI::App& app, const Flag& flag, bool* value) {
    return app.add_flag(flag.name, *value, flag.help);
  }
  static CLI::Option* AddOption(CLI::App& app, const Flag& flag, int* value) {
    return app.add_option(flag.name, *value, flag.help)
        ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  }
  static CLI::Option* AddOption(CLI::App& app, const Flag& flag, std::string* value) {
    return app.add_option(flag.name, *value, flag.help)->capture_default_str();
  }
  static CLI::Option* AddOption(CLI::App& app, const Flag& flag,
                                std::optional<std::string>* value) {
    return app.add_option_function<std::string>(
        flag.name, [value](const std::string& text) { *value = text; }, flag.help);
  }
  static CLI::Option* AddOption(CLI::App& app, const Flag& flag, const ValueParser& parse) {
    const auto parse_each = [parse, name = flag.name](const CLI::results_t& values) {
      for (const std::string& value : values) {
        const absl::Status status = parse(value);
        if (!status.ok()) throw CLI::ValidationError(name, std::string(status.message()));
      }
      return true;
    };
    CLI::Option* option = app.add_option(flag.name, CLI::callback_t(parse_each), flag.help);
    return flag.repeats ? option->take_all() : option;
  }

  std::vector<Entry> entries_;
};

int ExitCode(const absl::Status& status) {
  if (status.ok()) return 0;
  if (!status.message().empty()) std::cerr << "ambit: " << status.message() << '\n';
  return kExitFailure;
}

bool IsTokenFlag(std::string_view word) {
  return word == "--token" || word.starts_with("--token=");
}

int Main(int argc, char** argv) {
  // The parser would repeat its value.
  if (std::ranges::any_of(std::span(argv, argc), IsTokenFlag)) {
    std::cerr << "ambit: there is no --token, as other users can see a command line. Use "
                 "--token-file, or for a client AMBIT_CLIENT_TOKEN\n";
    return kExitUsage;
  }
  const std::array commands = {
      NewServeCommand(),        NewHealthCommand(),     NewDemoCommand(),     NewLoadCommand(),
      NewDumpCommand(),         NewQueryCommand(),      NewNearestCommand(),  NewCastCommand(),
      NewGroundCommand(),       NewPairsCommand(),      NewWatchCommand(),    NewReplayCommand(),
      NewTrackProjectCommand(), NewTrackPlaceCommand(), NewDistanceCommand(), NewLoadtestCommand()};

  CLI::App app("A spatial query sidecar for game servers.", "ambit");
  app.set_version_flag("--version", "ambit " AMBIT_VERSION);
  app.footer(kFooter)->require_subcommand(0, 1);
  app.add_subcommand("track", "Convert between world and track coordinates")->require_subcommand(1);
  FlagTable flags;
  std::vector<std::pair<const CLI::App*, Command*>> choices;
  for (const auto& command : commands) {
    const Usage usage = command->Describe();
    CLI::App* parent = usage.group.empty() ? &app : app.get_subcommand(usage.group);
    CLI::App* subcommand = parent->add_subcommand(usage.name, usage.summary)->footer(usage.footer);
    // Only once it is chosen: the parser would check every command's variables.
    subcommand->preparse_callback([&flags, subcommand, own = usage.flags](size_t) {
      for (const Flag& flag : own) flags.Add(*subcommand, flag);
    });
    choices.emplace_back(subcommand, command.get());
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return ExitCode(Print(text.str()));
  } catch (const CLI::ParseError& error) {
    std::cerr << "ambit: " << flags.Explain(error.what()) << "\nRun with --help for the usage.\n";
    return kExitUsage;
  }
  flags.NoteWhichWereGiven();
  for (const auto& [subcommand, command] : choices) {
    if (subcommand->parsed()) return ExitCode(command->Run());
  }
  std::cerr << app.help();
  return kExitUsage;
}

}  // namespace
}  // namespace ambit::cli

int main(int argc, char** argv) { return ambit::cli::Main(argc, argv); }
