#include <cstddef>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/csv/entity_file.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/loader.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

constexpr char kLoadFooter[] =
    R"(The file's columns are id; x, y, z as far as needed, or x0 to x15; and optionally
%s,
and track with distance, cross or along, offset. It is applied as one tick, whole
or not at all. The world is created if need be; its entities that are not in the
file stay as they are.

Examples:
  ambit load --server 127.0.0.1:7420 map.csv
  ambit load --bodies bodies.csv --history 64 --frame 1 --time 0.05 units.csv
  ambit load --tracks Monza.csv cars.csv
  ambit load --axes godot --level town.glb --terrain hills.png --cell 4 --height-scale 0.01
  ambit load --axes unity --column id=unit --column radius=size units.csv
  printf 'id,x,y\n7,1.5,2\n' | ambit load --world arena -)";

// Separated by commas, in lines that fit a terminal.
std::string ListOptionalColumns() {
  constexpr size_t kWidth = 78;
  std::string list;
  size_t line_start = 0;
  for (const std::string& name : OptionalEntityColumns()) {
    const bool wraps = list.size() - line_start + name.size() > kWidth;
    if (!list.empty()) list += wraps ? ",\n" : ", ";
    if (wraps) line_start = list.size();
    list += name;
  }
  return list;
}

class LoadCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "load",
                .summary = "Put the entities of a file, or a level, into a server's world",
                .flags = {{.name = "FILE",
                           .value = &path_,
                           .help = "An entity file, or - for standard input. A level needs none"}},
                .footer = absl::StrFormat(kLoadFooter, ListOptionalColumns())};
    load_.AddTickFlags(usage);
    load_.AddTo(usage, "Also define these bodies, replacing any of the same name");
    remote_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    if (!path_ && load_.level.given() == nullptr) {
      return absl::InvalidArgumentError("give an entity FILE, --level or --terrain");
    }
    AMBIT_ASSIGN_OR_RETURN(const Connection connection, remote_.Connect());
    AMBIT_ASSIGN_OR_RETURN(const Loaded loaded,
                           load_.Load(connection.client, remote_.world, path_));
    std::cerr << "Loaded " << loaded.entities << (loaded.entities == 1 ? " entity" : " entities");
    if (loaded.obstacles > 0) {
      std::cerr << " and " << loaded.obstacles
                << (loaded.obstacles == 1 ? " obstacle" : " obstacles");
    }
    std::cerr << " into the " << loaded.world.dimensions() << "D world "
              << core::Quoted(remote_.world) << '\n';
    return absl::OkStatus();
  }

 private:
  std::optional<std::string> path_;
  Loader load_;
  RemoteWorldFlags remote_;
};

}  // namespace

std::unique_ptr<Command> NewLoadCommand() { return std::make_unique<LoadCommand>(); }

}  // namespace ambit::cli
