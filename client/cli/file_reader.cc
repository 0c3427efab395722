#include "client/cli/file_reader.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/csv/body_file.h"
#include "client/cli/csv/csv_header.h"
#include "client/cli/csv/ground_files.h"
#include "client/cli/files.h"
#include "client/cli/flags/flag_values.h"
#include "client/cli/progress_bar.h"
#include "core/base/checks.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Names that differ only in letter case are two bodies, as a world may well have. In a typed file,
// one body has more likely lost a sphere.
void WarnOfLetterCase(const std::string& file, const std::vector<core::BodyDefinition>& bodies) {
  std::map<std::string, std::string_view> by_lower_case;
  for (const core::BodyDefinition& body : bodies) {
    const auto [first, is_new] = by_lower_case.emplace(absl::AsciiStrToLower(body.name), body.name);
    if (is_new) continue;
    std::cerr << "ambit: warning: " << file << ": " << core::Quoted(first->second) << " and "
              << core::Quoted(body.name) << " are different bodies; letter case matters\n";
  }
}

}  // namespace

void AddColumnFlag(Usage& usage, FileContext& context) {
  const ValueParser add_mapping = [&context](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return absl::InvalidArgumentError(core::Quoted(text) + " is not NAME=HEADER");
    }
    context.mappings.push_back({.name = text.substr(0, equals), .header = text.substr(equals + 1)});
    return absl::OkStatus();
  };
  usage.flags.push_back({.name = "--column",
                         .value = add_mapping,
                         .value_name = "NAME=HEADER",
                         .help = "Read a file's column HEADER as NAME. Repeat it for more",
                         .repeats = true});
}

void AddWidthFlag(Usage& usage, FileContext& context) {
  const ValueParser set_width = [&context](const std::string& text) {
    AMBIT_RETURN_IF_ERROR(RealInto(context.width, core::Sign::kAny)(text));
    return context.width > 0 ? absl::OkStatus() : absl::InvalidArgumentError("must be above 0");
  };
  usage.flags.push_back({.name = "--width",
                         .value = set_width,
                         .value_name = "W",
                         .help = "The width, from edge to edge, of a track whose file gives none"});
}

template <typename Parse, typename... Arguments>
auto FileReader::Read(const std::string& path, Parse parse, const Arguments&... arguments)
    -> decltype(parse("", arguments..., std::declval<FileContext&>())) {
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  AMBIT_RETURN_IF_ERROR(bytes.status());
  auto parsed = [&] {
    ProgressBar bar("Reading");
    context_.progress = [&bar](double done) { bar.Show(done); };
    auto result = parse(*std::move(bytes), arguments..., context_);
    context_.progress = nullptr;
    return result;
  }();
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", parsed.status()));
  if (!context_.unread.empty()) {
    std::cerr << "ambit: note: " << InputName(path)
              << ": columns not read: " << QuotedList(context_.unread) << '\n';
  }
  return parsed;
}

absl::StatusOr<EntityTable> FileReader::Entities(const std::string& path) {
  return Read(path, ParseEntityFile);
}

absl::StatusOr<Trace> FileReader::Trace(const std::string& path) {
  return Read(path, ParseTraceFile);
}

absl::StatusOr<std::vector<core::BodyDefinition>> FileReader::Bodies(const std::string& path,
                                                                     int dimensions) {
  auto bodies = Read(path, ParseBodyFile, dimensions);
  if (bodies.ok()) WarnOfLetterCase(InputName(path), *bodies);
  return bodies;
}

absl::StatusOr<std::vector<core::TrackDefinition>> FileReader::Tracks(const std::string& path,
                                                                      bool open) {
  const std::string name = path == kStandardInput
                               ? "track"
                               : core::Printable(std::filesystem::path(path).stem().string());
  return Read(path, ParseTrackFile, TrackDefaults{name, open});
}

absl::StatusOr<std::vector<double>> FileReader::Points(const std::string& path) {
  return Read(path, ParsePointFile);
}

absl::StatusOr<core::Places> FileReader::Places(const std::string& path) {
  return Read(path, ParsePlaceFile);
}

absl::Status FileReader::CheckFlagsWereUsed() const {
  for (const ColumnMapping& mapping : context_.mappings) {
    if (mapping.used) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        ColumnFlag(mapping.name, mapping.header), ": no file that was read has a column ",
        core::Quoted(mapping.header), " and a use for ", core::Quoted(mapping.name)));
  }
  if (context_.width && !context_.width_used) {
    return absl::InvalidArgumentError("--width: no track that was read is without widths");
  }
  return absl::OkStatus();
}

}  // namespace ambit::cli
