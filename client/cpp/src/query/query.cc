#include "ambit/query.h"

namespace ambit {

Query Nearest(uint32_t count) { return Query().OrderByDistance().Limit(count); }

}  // namespace ambit
