#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/flags/flag_values.h"
#include "client/cli/question_command.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

constexpr const char* kPairsFooter =
    R"(Each pair comes once, with a < b, ascending. --contacts adds, after any time:
a's sphere, b's sphere, the point, the normal from a to b, and the depth.

Examples:
  ambit pairs --entities map.csv --layer 0x1,0x3
  ambit pairs --entities robots.csv --bodies spheres.csv --contacts
  ambit pairs --server 127.0.0.1:7420 --within 0.5)";

void AppendContact(const Answer& answer, size_t row, std::string& out) {
  const size_t dimensions = answer.normals.size() / answer.ids.size();
  core::AppendUnsigned(answer.first_spheres[row], out += ',');
  core::AppendUnsigned(answer.second_spheres[row], out += ',');
  core::AppendRealCells(answer.contact_points.subspan(row * dimensions, dimensions), out);
  core::AppendRealCells(answer.normals.subspan(row * dimensions, dimensions), out);
  core::AppendReal(answer.depths[row], out += ',');
}

class PairsCommand : public QuestionCommand {
  Usage DescribeQuestion() override {
    return {
        .name = "pairs",
        .summary = "Print a,b for the entities that touch each other, or soon will",
        .flags = {{.name = "--within",
                   .value = RealInto(seconds_, core::Sign::kNonNegative),
                   .value_name = "SECONDS",
                   .help = "Look ahead by velocity, and print a,b,time of the first touch"},
                  {.name = "--layer",
                   .value = MaskPairInto(layers_),
                   .value_name = "A,B",
                   .help = "Only where one has a tag of mask A and the other of B; 0 is any "
                           "entity. Repeat it to allow more",
                   .repeats = true},
                  {.name = "--contacts", .value = &contacts_, .help = "Also print where and how"}},
        .footer = kPairsFooter};
  }

  absl::StatusOr<Query> MakeQuery(int /*dimensions*/) const override {
    Pairs pairs;
    if (seconds_) pairs.Within(*seconds_);
    for (const auto& [tags, other_tags] : layers_) pairs.Layer(tags, other_tags);
    if (contacts_) pairs.WithContacts();
    return Query(pairs);
  }

  void AppendCells(const Answer& answer, size_t row, std::string& out) const override {
    core::AppendUnsigned(answer.other_ids[row], out += ',');
    if (seconds_) core::AppendReal(answer.times[row], out += ',');
    if (contacts_) AppendContact(answer, row, out);
  }

  std::optional<double> seconds_;
  std::vector<std::pair<uint64_t, uint64_t>> layers_;
  bool contacts_ = false;
};

}  // namespace

std::unique_ptr<Command> NewPairsCommand() { return std::make_unique<PairsCommand>(); }

}  // namespace ambit::cli
