#pragma once

#include <string_view>

namespace ambit::core {

// Whether a column called `name` was likely meant to be `known_name`: it is short for it ("rad"),
// longer
// ("body_name", "vel_x"), or one slip away ("raduis"). Both are in lower case.
bool LooksLikeColumn(std::string_view name, std::string_view known_name);

}  // namespace ambit::core
