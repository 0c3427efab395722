#pragma once

#include "client/cli/csv/file_context.h"

namespace ambit::cli {

// What `parse` makes of a file that is the only one of a command without flags.
template <typename Parse, typename... Arguments>
auto ParseAlone(Parse parse, const Arguments&... arguments) {
  FileContext context;
  return parse(arguments..., context);
}

}  // namespace ambit::cli
