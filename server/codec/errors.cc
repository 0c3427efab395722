#include "server/codec/errors.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "server/limits/limit_table.h"

namespace ambit::server {

std::string ShortMessage(const absl::Status& status) {
  constexpr size_t kKeptAtEachEnd = 800;
  std::string message = MessageWithFlag(status);
  if (message.size() <= 2 * kKeptAtEachEnd) return message;
  // A string field that ends within a UTF-8 character would not parse.
  const auto character_start = [&message](size_t at) {
    while (at > 0 && (message[at] & 0xC0) == 0x80) --at;
    return at;
  };
  return absl::StrCat(message.substr(0, character_start(kKeptAtEachEnd)), "...",
                      message.substr(character_start(message.size() - kKeptAtEachEnd)));
}

wire::Error ErrorOf(const absl::Status& status) {
  return status.ok() ? wire::Error() : wire::Error{status.raw_code(), ShortMessage(status)};
}

}  // namespace ambit::server
