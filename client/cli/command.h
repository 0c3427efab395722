// What a command is. Only main.cc knows the parser, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace ambit::cli {

// Stores a flag's value, or says what is wrong with it.
using ValueParser = std::function<absl::Status(const std::string&)>;

struct Flag {
  // "--name", or "NAME" for a positional argument.
  std::string name;
  // Holds the default, and receives the value. A bool takes no argument, and an int is 0 or more.
  std::variant<bool*, int*, std::string*, std::optional<std::string>*, ValueParser> value;
  std::string value_name;
  std::string help;
  // The environment variable that is read when the flag is absent.
  std::string variable;
  // The values allowed, if not all are.
  std::vector<std::string> choices;
  bool required = false;
  // Whether a flag with a parser may be given more than once.
  bool repeats = false;
  // Set if the value came from the command line, and not from `variable`. Only such a value may
  // conflict with another.
  bool* given = nullptr;
};

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  // Ends the help: details and examples.
  std::string footer;
  // The word before `name`, for a command in a group such as "track project". main.cc lists them.
  std::string group;
};

class Command {
 public:
  virtual ~Command() = default;

  // The flags point into this object.
  virtual Usage Describe() = 0;
  // Runs once the flags are set. The message of an error is all that the user sees of it, and
  // is empty if the command has told the user itself.
  virtual absl::Status Run() = 0;
};

// Each is in commands/, and listed in main.cc.
std::unique_ptr<Command> NewServeCommand();
std::unique_ptr<Command> NewHealthCommand();
std::unique_ptr<Command> NewLoadtestCommand();
std::unique_ptr<Command> NewDemoCommand();
std::unique_ptr<Command> NewLoadCommand();
std::unique_ptr<Command> NewDumpCommand();
std::unique_ptr<Command> NewQueryCommand();
std::unique_ptr<Command> NewNearestCommand();
std::unique_ptr<Command> NewCastCommand();
std::unique_ptr<Command> NewGroundCommand();
std::unique_ptr<Command> NewPairsCommand();
std::unique_ptr<Command> NewWatchCommand();
std::unique_ptr<Command> NewReplayCommand();
std::unique_ptr<Command> NewTrackProjectCommand();
std::unique_ptr<Command> NewTrackPlaceCommand();
std::unique_ptr<Command> NewDistanceCommand();

}  // namespace ambit::cli
