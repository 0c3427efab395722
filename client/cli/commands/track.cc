// `ambit track project` and `ambit track place`.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/command.h"
#include "client/cli/csv/ground_files.h"
#include "client/cli/file_reader.h"
#include "client/cli/files.h"
#include "client/cli/flags/axes_flags.h"
#include "client/cli/flags/world_flags.h"
#include "client/cli/status.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

constexpr const char* kUnits =
    R"(distance is in 65,536ths of a lap. cross is -1 at the left edge and +1 at the right.
along and offset are the same two in world units. TRACK.csv has the columns
x,y,left,right, or the header "# x_m,y_m,w_tr_right_m,w_tr_left_m". x,y alone are the
two ground axes. Of x,y,z, --axes or --ground-axes says which those are.

Examples:
)";

// A command that asks one question of a track, about the rows of a second file.
class TrackCommand : public Command {
 public:
  Usage Describe() final {
    Usage usage = DescribeConversion();
    usage.group = "track";
    usage.footer = kUnits + usage.footer;
    usage.flags.insert(
        usage.flags.begin(),
        {.name = "TRACK.csv", .value = &track_path_, .help = "The track", .required = true});
    usage.flags.push_back(
        {.name = "--open", .value = &open_, .help = "It is a road with two ends, not a circuit"});
    usage.flags.push_back({.name = "--track",
                           .value = &track_,
                           .value_name = "NAME",
                           .help = "Which track, if the file has several"});
    files_.AddWidthFlag(usage);
    files_.AddColumnFlag(usage);
    axes_.AddTo(usage);
    scratch_.AddTo(usage);
    return usage;
  }

  absl::Status Run() final {
    // The flags describe the game's space. The world that is asked is only its ground.
    AMBIT_ASSIGN_OR_RETURN(const WorldSettings space, axes_.Apply({.dimensions = 3}));
    files_.context().ground = axes_.GroundOfFiles(space);
    AMBIT_ASSIGN_OR_RETURN(auto tracks, files_.Tracks(track_path_, open_));
    AMBIT_RETURN_IF_ERROR(ChooseTrack(tracks));
    AMBIT_ASSIGN_OR_RETURN(const Query query, ReadQuery(files_, track_));
    AMBIT_RETURN_IF_ERROR(files_.CheckFlagsWereUsed());
    const WorldSettings ground = {.dimensions = 2, .axes = space.axes};
    return scratch_.With(ground, [&](OpenWorld& open, const StopSignals& /*signals*/) {
      open.tracks_to_define = std::move(tracks);
      AMBIT_ASSIGN_OR_RETURN(const Answered answered, open.Ask({query}));
      return Print(Format(answered.answers[0]));
    });
  }

 protected:
  // Adding 0 turns -0 into 0.
  static void AppendCell(double value, char end, std::string& out) {
    core::AppendReal(value + 0.0, out);
    out += end;
  }

 private:
  virtual Usage DescribeConversion() = 0;
  virtual absl::StatusOr<Query> ReadQuery(FileReader& reader, const std::string& track) const = 0;
  virtual std::string Format(const Answer& answer) const = 0;

  absl::Status ChooseTrack(const std::vector<core::TrackDefinition>& tracks) {
    const std::string file = core::Printable(track_path_);
    if (tracks.empty()) return absl::InvalidArgumentError(file + ": the track has no points");
    const auto has = [&](const std::string& name) {
      return std::ranges::count(tracks, name, &core::TrackDefinition::name) > 0;
    };
    for (const core::TrackDefinition& track : tracks) {
      if (track.parent.empty() || has(track.parent)) continue;
      return absl::InvalidArgumentError(absl::StrCat(file, " has no track ",
                                                     core::Quoted(track.parent), ", the parent of ",
                                                     core::Quoted(track.name)));
    }
    if (!track_.empty()) {
      if (has(track_)) return absl::OkStatus();
      return absl::InvalidArgumentError(
          absl::StrCat("--track: ", file, " has no track ", core::Quoted(track_)));
    }
    // Branches come last, and are never the default.
    if (tracks.size() > 1 && tracks[1].parent.empty()) {
      return absl::InvalidArgumentError(file + " has several tracks; choose one with --track NAME");
    }
    track_ = tracks[0].name;
    return absl::OkStatus();
  }

  std::string track_path_;
  std::string track_;
  bool open_ = false;
  FileReader files_;
  AxesFlags axes_;
  ScratchWorldFlags scratch_;
};

class ProjectCommand : public TrackCommand {
  Usage DescribeConversion() override {
    return {
        .name = "project",
        .summary = "Print distance,cross,along,offset for points of the world",
        .flags = {{.name = "POINTS.csv",
                   .value = &path_,
                   .help = "The columns x,y or x,y,z",
                   .required = true},
                  {.name = "--follow",
                   .value = &follow_,
                   .help = "The rows are one vehicle's path: keep to its stretch, and count laps"}},
        .footer =
            "  ambit track project Monza.csv lap.csv --follow\n"
            "  ambit track project line.csv car.csv --axes unity --width 12\n"
            "  printf 'x,y\\n10,250\\n' | ambit track project stage.csv - --open"};
  }

  absl::StatusOr<Query> ReadQuery(FileReader& reader, const std::string& track) const override {
    AMBIT_ASSIGN_OR_RETURN(const std::vector<double> points, reader.Read(path_, ParsePointFile));
    Project project(track, points);
    return Query(follow_ ? project.Follow() : project);
  }

  std::string Format(const Answer& answer) const override {
    std::string out = "distance,cross,along,offset\n";
    for (size_t row = 0; row < answer.track_distances.size(); ++row) {
      const TrackPosition place = answer.place(row);
      absl::StrAppend(&out, place.distance, ",");
      AppendCell(place.cross, ',', out);
      AppendCell(place.along, ',', out);
      AppendCell(place.offset, '\n', out);
    }
    return out;
  }

  std::string path_;
  bool follow_ = false;
};

class PlaceCommand : public TrackCommand {
  Usage DescribeConversion() override {
    return {.name = "place",
            .summary = "Print x,y for places on a track",
            .flags = {{.name = "COORDS.csv",
                       .value = &path_,
                       .help = "The columns distance,cross or along,offset",
                       .required = true}},
            .footer =
                "  ambit track place Monza.csv grid.csv\n"
                "  printf 'distance,cross\\n-0x40,0.5\\n' | ambit track place Monza.csv -"};
  }

  absl::StatusOr<Query> ReadQuery(FileReader& reader, const std::string& track) const override {
    AMBIT_ASSIGN_OR_RETURN(const core::Places places, reader.Read(path_, ParsePlaceFile));
    return Query(Locate(track, places.alongs.empty() ? AtDistances(places.distances, places.crosses)
                                                     : AtAlongs(places.alongs, places.offsets)));
  }

  std::string Format(const Answer& answer) const override {
    std::string out = "x,y\n";
    for (size_t i = 0; i < answer.ground_points.size(); ++i) {
      AppendCell(answer.ground_points[i], i % 2 == 0 ? ',' : '\n', out);
    }
    return out;
  }

  std::string path_;
};

}  // namespace

std::unique_ptr<Command> NewTrackProjectCommand() { return std::make_unique<ProjectCommand>(); }
std::unique_ptr<Command> NewTrackPlaceCommand() { return std::make_unique<PlaceCommand>(); }

}  // namespace ambit::cli
