// One line of a runner's input, as the fields that the library takes.
#ifndef AMBIT_TESTS_SCENARIOS_C_COMMAND_H_
#define AMBIT_TESTS_SCENARIOS_C_COMMAND_H_

#include "ambit/ambit.h"

enum { kMaxTokens = 32, kMaxNames = 1 << 16 };

// An array of one of these types.
typedef union Values {
  void* memory;
  uint64_t* u64s;
  int64_t* i64s;
  double* f64s;
  float* f32s;
  ambit_text* texts;
  const void** handles;
} Values;

typedef struct Command {
  const char* words[kMaxTokens];  // The verb, and the other tokens that have no key. Then "".
  size_t word_count;
  ambit_field fields[kMaxTokens];
  size_t count;
  uint32_t query;              // Of `apply`.
  Values storage[kMaxTokens];  // Each is null at first, and is reused by the next command.
  size_t stored;
} Command;

// Handles by name, in a hash table.
typedef struct Table {
  char names[kMaxNames][24];
  void* handles[kMaxNames];
  size_t count;
} Table;

// The place of a name's handle, which is null if the name is new.
void** Slot(Table* table, const char* name);

// The command points into `line`, which is cut up.
void Parse(char* line, Table* regions, Command* command);
// Adds a field, and gives the array that it points to.
Values* AddField(Command* command, ambit_key key, uint16_t type, size_t size);
// Removes a field and gives it, or else gives an empty one.
ambit_field Take(Command* command, ambit_key key);

// Where `word` is among the words of `list`, from 0; or -1.
int IndexOf(const char* word, const char* list);
// Ends the program, for a mistake in a scenario or a call that cannot fail.
void Require(int condition, const char* what);

#endif  // AMBIT_TESTS_SCENARIOS_C_COMMAND_H_
