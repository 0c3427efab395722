#include "core/text/lookalikes.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace ambit::core {
namespace {

// Below this length, too many unrelated names are alike.
constexpr size_t kMinStem = 3;

std::string LettersOf(std::string_view name) {
  std::string letters(name);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalnum(c); });
  return letters;
}

// Spells common variants as a file should.
std::string Respelled(std::string_view name) {
  const std::string letters = LettersOf(name);
  if (letters == "r") return "radius";
  return absl::StrReplaceAll(letters, {{"position", ""},
                                       {"pos", ""},
                                       {"velocity", "v"},
                                       {"vel", "v"},
                                       {"radii", "radius"},
                                       {"bodies", "body"}});
}

// One letter is added, dropped or changed, or two neighbours are swapped.
bool IsOneSlipApart(std::string_view a, std::string_view b) {
  while (!a.empty() && b.starts_with(a.front())) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && b.ends_with(a.back())) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  return std::max(a.size(), b.size()) <= 1 || (a.size() == 2 && std::ranges::is_permutation(a, b));
}

}  // namespace

bool LooksLikeColumn(std::string_view name, std::string_view known_name) {
  const std::string known = LettersOf(known_name);
  const std::string respelled = Respelled(name);
  if (respelled == known) return true;
  if (std::min(respelled.size(), known.size()) < kMinStem) return false;
  return known.starts_with(respelled) || respelled.starts_with(known) ||
         IsOneSlipApart(respelled, known);
}

}  // namespace ambit::core
