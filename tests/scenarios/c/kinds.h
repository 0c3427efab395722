// The constants that the words of a scenario stand for. Each ends the program if there is none.
#ifndef AMBIT_TESTS_SCENARIOS_C_KINDS_H_
#define AMBIT_TESTS_SCENARIOS_C_KINDS_H_

#include <stdint.h>

int32_t WriteKind(const char* word);
int32_t RegionKind(const char* word);
int32_t AskKind(const char* word);
int32_t WatchKind(const char* word);
int32_t InfoKind(const char* word);

#endif  // AMBIT_TESTS_SCENARIOS_C_KINDS_H_
