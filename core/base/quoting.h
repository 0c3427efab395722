// Showing a user's text inside a message.
#pragma once

#include <string>
#include <string_view>

#include "core/base/checks.h"

namespace ambit::core {

// `text` with a question mark for each character that could steer a terminal or break a line of a
// log, and for each byte that is not UTF-8. A tab becomes a space.
std::string Printable(std::string_view text);

// Printable(text) between quotes, cut short if it is long. It points at a mistake in what was
// typed, and may show two texts alike. QuotedName() tells names apart.
std::string Quoted(std::string_view text);

// `text` as a JSON string, with no character that could steer a terminal or break a line. Unless it
// is all UTF-8, its bytes beyond ASCII are read as Latin-1.
std::string JsonQuoted(std::string_view text);

}  // namespace ambit::core
