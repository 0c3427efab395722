#include "server/access/token_list.h"

#include <algorithm>
#include <cassert>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "proto/secret_files.h"

namespace ambit::server {
namespace {

// Compares in a time that depends on the length of `guess` alone. Requires a `secret` that is not
// empty.
bool SameSecret(std::string_view guess, std::string_view secret) {
  assert(!secret.empty());
  volatile size_t difference = guess.size() ^ secret.size();
  for (size_t i = 0; i < guess.size(); ++i) {
    difference = difference | static_cast<unsigned char>(guess[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

}  // namespace

absl::StatusOr<TokenList> TokenList::Read(const std::string& path) {
  v1::SecretFile file{.setting = "--token-file", .path = path};
  AMBIT_RETURN_IF_ERROR(file.Read());
  TokenList list;
  for (const auto& [line, words] : v1::TokenLines(file.text)) {
    if (const absl::Status added = list.Add(line, words); !added.ok()) {
      return file.Error(absl::StrCat("line ", line, ": ", added.message()));
    }
  }
  if (list.entries_.empty()) return file.Error("holds no token");
  return list;
}

absl::Status TokenList::Add(int line, const std::vector<std::string>& words) {
  const std::string right = words.size() == 2 ? absl::AsciiStrToLower(words[1]) : "";
  if (right != "read-write" && right != "read-only") {
    return absl::InvalidArgumentError("expected a token, then read-write or read-only");
  }
  AMBIT_RETURN_IF_ERROR(v1::CheckToken(words[0]));
  // Some HTTP software decodes '%' in a header, and nobody means quotes to be part of a token.
  if (words[0].find_first_of("%\"'") != std::string::npos) {
    return absl::InvalidArgumentError("a token cannot hold '%' or a quote");
  }
  const auto earlier = std::ranges::find(entries_, words[0], &Entry::token);
  if (earlier != entries_.end()) {
    return absl::InvalidArgumentError(absl::StrCat("repeats the token of line ", earlier->line));
  }
  entries_.push_back({words[0], right == "read-write" ? Right::kWrite : Right::kRead, line});
  return absl::OkStatus();
}

std::optional<Right> TokenList::Find(std::string_view token) const {
  std::optional<Right> right;
  for (const Entry& entry : entries_) {
    if (SameSecret(token, entry.token)) right = entry.right;
  }
  return right;
}

}  // namespace ambit::server
