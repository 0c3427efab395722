// Searches for the sorted kernel's weights, and prints the tables of sorted_distance.h.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tests/distance/weights/coarse.h"
#include "tests/distance/weights/fine.h"
#include "tests/distance/weights/proof.h"

namespace ambit::sorted::search {
namespace {

// The header is not included, so that this program builds whatever state its tables are in.
constexpr int kMaxDimensions = 16;
constexpr int kFineSets = 4;

std::string Format(const WeightSet& weights) {
  std::string list;
  for (const int64_t weight : weights) list += (list.empty() ? "" : ", ") + std::to_string(weight);
  return "internal::In256ths({" + list + "})";
}

std::string Format(const std::vector<WeightSet>& sets) {
  std::string list;
  for (const WeightSet& weights : sets) list += (list.empty() ? "" : ",\n      ") + Format(weights);
  return "{{" + list + "}}";
}

// Prints an array with an unused entry for no dimensions, and `per_line` entries to a line.
void PrintTable(const char* type, const std::string& name, const std::vector<std::string>& entries,
                size_t per_line) {
  std::printf("inline constexpr std::array<%s, %zu> %s = {{\n    {},", type, entries.size() + 1,
              name.c_str());
  for (size_t i = 0; i < entries.size(); ++i) {
    std::printf("%s%s,", i % per_line == 0 ? "\n    " : " ", entries[i].c_str());
  }
  std::printf("\n}};\n");
}

void PrintRatiosAndScales(const std::string& prefix, const std::vector<int64_t>& ratios) {
  std::vector<std::string> decimals;
  std::vector<std::string> scales;
  for (const int64_t ratio : ratios) {
    decimals.push_back(std::to_string(ratio / kRatioUnit) + "." +
                       std::to_string(kRatioUnit + ratio % kRatioUnit).substr(1));
    const int64_t scale = (kWeightUnit * kRatioUnit + ratio - 1) / ratio;
    scales.push_back("internal::Shifts(" + std::to_string(scale) + ")");
  }
  PrintTable("double", prefix + "Ratio", decimals, 8);
  PrintTable("uint16_t", prefix + "Scale", scales, 4);
}

int Run() {
  std::vector<std::string> coarse_rows;
  std::vector<std::string> fine_rows;
  std::vector<int64_t> coarse_ratios;
  std::vector<int64_t> fine_ratios;
  for (int dimensions = 1; dimensions <= kMaxDimensions; ++dimensions) {
    const WeightSet coarse = FindCoarseWeights(dimensions);
    if (coarse.empty()) {
      std::fprintf(stderr, "no coarse weights for %d dimensions\n", dimensions);
      return EXIT_FAILURE;
    }
    WeightSet largest_alone(dimensions);
    largest_alone.front() = kWeightUnit;
    std::vector<WeightSet> sets = {coarse, largest_alone};
    const std::vector<WeightSet> fine = FindFineWeights(sets, kFineSets);
    sets.insert(sets.end(), fine.begin(), fine.end());
    if (!std::ranges::all_of(sets, NeverOverestimates)) {
      std::fprintf(stderr, "weights for %d dimensions can overestimate\n", dimensions);
      return EXIT_FAILURE;
    }
    coarse_rows.push_back(Format(coarse));
    fine_rows.push_back(Format(fine));
    coarse_ratios.push_back(ProveRatio({&coarse, 1}));
    fine_ratios.push_back(ProveRatio(sets));
  }
  PrintTable("Weights", "kCoarseWeights", coarse_rows, 1);
  PrintRatiosAndScales("kCoarse", coarse_ratios);
  PrintTable("std::array<Weights, kFineSets>", "kFineWeights", fine_rows, 1);
  PrintRatiosAndScales("kFine", fine_ratios);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace ambit::sorted::search

int main() { return ambit::sorted::search::Run(); }
