#include "server/host/memory.h"

#include <malloc.h>

namespace ambit::server {

void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace ambit::server
