// Names in cells. One that a spreadsheet would run as a formula, or that a cell cannot hold as it
// is, is guarded: an apostrophe goes before it, and its awkward bytes are written as \xNN.
#pragma once

#include <string>
#include <string_view>

namespace ambit::cli {

// Appends a cell, guarded and quoted as need be, from which CsvReader::Text() gives `text` back.
void AppendTextCell(std::string_view text, std::string& out);

// The text that a cell stands for, given without its quotes.
std::string Unguarded(std::string cell);

}  // namespace ambit::cli
