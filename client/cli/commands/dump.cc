#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "client/cli/command.h"
#include "client/cli/csv/body_file.h"
#include "client/cli/csv/track_file.h"
#include "client/cli/files.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/level/level_files.h"
#include "client/cli/open_world.h"
#include "client/cli/status.h"

namespace ambit::cli {
namespace {

constexpr const char* kDumpFooter =
    R"(Rows are in order of id, and load back exactly. A world with bodies needs
--write-bodies here, and that file as --bodies when it is loaded. The same goes
for --write-tracks and --tracks, and for --write-level and --level.

Examples:
  ambit dump --server 127.0.0.1:7420 --world arena > arena.csv
  ambit dump --server 127.0.0.1:7420 --write-bodies bodies.csv > units.csv
  ambit dump --entities from-a-spreadsheet.csv > clean.csv)";

void NoteUnwritten(std::span<const std::string> names, const char* kind) {
  if (std::ranges::all_of(names, &std::string::empty)) return;
  std::cerr << "ambit: note: the dump names " << kind << " that were not written; --write-" << kind
            << " FILE saves them\n";
}

class DumpCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "dump",
                .summary = "Print a world as an entity file",
                .flags = {{.name = "--write-bodies",
                           .value = &bodies_path_,
                           .value_name = "FILE",
                           .help = "Also write the world's bodies to this file"},
                          {.name = "--write-tracks",
                           .value = &tracks_path_,
                           .value_name = "FILE",
                           .help = "Also write the world's tracks to this file"},
                          {.name = "--write-level",
                           .value = &level_path_,
                           .value_name = "FILE.level",
                           .help = "Also write the world's geometries and obstacles to this file"}},
                .footer = kDumpFooter};
    world_.AddTo(usage);
    return usage;
  }

  absl::Status Run() override {
    AMBIT_RETURN_IF_ERROR(CheckOutputs());
    AMBIT_ASSIGN_OR_RETURN(OpenWorld open, world_.Open());
    const int dimensions = open.world.dimensions();
    AMBIT_ASSIGN_OR_RETURN(const Answered answered,
                           open.Ask({AllEntities(dimensions).WithTracks().WithPlaces()}));
    const Answer& answer = answered.answers[0];
    AMBIT_RETURN_IF_ERROR(WriteOrNoteLevel(open));
    if (bodies_path_) {
      AMBIT_ASSIGN_OR_RETURN(const auto bodies,
                             FetchBodies(open.connection.client, open.world.name()));
      AMBIT_RETURN_IF_ERROR(WriteFile(*bodies_path_, FormatBodyFile(bodies, dimensions)));
    } else {
      NoteUnwritten(answer.bodies, "bodies");
    }
    if (tracks_path_) {
      AMBIT_ASSIGN_OR_RETURN(const auto tracks,
                             FetchTracks(open.connection.client, open.world.name()));
      AMBIT_RETURN_IF_ERROR(WriteFile(*tracks_path_, FormatTrackFile(tracks)));
    } else {
      NoteUnwritten(answer.tracks, "tracks");
    }
    return Print(FormatEntityFile(ToTable(answer, dimensions)));
  }

 private:
  absl::Status CheckOutputs() const {
    if (bodies_path_) {
      AMBIT_RETURN_IF_ERROR(world_.CheckOutput("--write-bodies", *bodies_path_));
    }
    if (tracks_path_) {
      AMBIT_RETURN_IF_ERROR(world_.CheckOutput("--write-tracks", *tracks_path_));
    }
    if (level_path_) {
      AMBIT_RETURN_IF_ERROR(world_.CheckOutput("--write-level", *level_path_));
      AMBIT_RETURN_IF_ERROR(
          core::RefuseIf(!IsSavedLevel(*level_path_), "--write-level",
                         "the name must end in .level, or --level will not read it"));
    }
    const auto refuse_one_file = [](const auto& a, const auto& b, const char* flags) {
      return a && b && AreOneFile(*a, *b)
                 ? absl::InvalidArgumentError(std::string(flags) + " need different files")
                 : absl::OkStatus();
    };
    AMBIT_RETURN_IF_ERROR(
        refuse_one_file(bodies_path_, tracks_path_, "--write-bodies and --write-tracks"));
    AMBIT_RETURN_IF_ERROR(
        refuse_one_file(bodies_path_, level_path_, "--write-bodies and --write-level"));
    return refuse_one_file(tracks_path_, level_path_, "--write-tracks and --write-level");
  }

  absl::Status WriteOrNoteLevel(const OpenWorld& open) const {
    if (level_path_) {
      AMBIT_RETURN_IF_ERROR(
          core::RefuseIf(open.world.dimensions() != 2 && open.world.dimensions() != 3,
                         "--write-level", "only a world of 2 or 3 dimensions has a level"));
      AMBIT_ASSIGN_OR_RETURN(SavedLevel level, FetchSavedLevel(open));
      return WriteFile(*level_path_, FormatSavedLevel(std::move(level)));
    }
    AMBIT_ASSIGN_OR_RETURN(const WorldInfo info, open.Info());
    if (info.obstacles > 0) {
      std::cerr << "ambit: note: the world has obstacles that were not written; --write-level "
                   "FILE.level saves them\n";
    }
    return absl::OkStatus();
  }

  std::optional<std::string> level_path_;
  std::optional<std::string> bodies_path_;
  std::optional<std::string> tracks_path_;
  WorldFlags world_;
};

}  // namespace

std::unique_ptr<Command> NewDumpCommand() { return std::make_unique<DumpCommand>(); }

}  // namespace ambit::cli
