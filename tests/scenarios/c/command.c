#include "tests/scenarios/c/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kKeysEnd = 1000 };

// In the order of the AMBIT_WITH_ bits.
static const char kColumns[] =
    "positions radii tags distances velocities orientations bodies contacts groups phases sights "
    "visible_ranges tracks places line_offsets priorities concealments detections";

void Require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "%s (%s)\n", what, ambit_last_error());
  exit(EXIT_FAILURE);
}

int IndexOf(const char* word, const char* list) {
  for (int index = 0; *list; ++index) {
    const size_t size = strcspn(list, " ");
    if (size == strlen(word) && strncmp(word, list, size) == 0) return index;
    list += size + (list[size] == ' ');
  }
  return -1;
}

void** Slot(Table* table, const char* name) {
  size_t at = 0;
  for (const char* next = name; *next; ++next) at = at * 40503 + *next;
  for (at %= kMaxNames; table->names[at][0]; at = (at + 1) % kMaxNames) {
    if (strcmp(table->names[at], name) == 0) return &table->handles[at];
  }
  Require(++table->count < kMaxNames && strlen(name) < sizeof table->names[0], name);
  strcpy(table->names[at], name);
  return &table->handles[at];
}

Values* AddField(Command* command, ambit_key key, uint16_t type, size_t size) {
  Require(command->stored < kMaxTokens, "too many keys");
  Values* values = &command->storage[command->stored++];
  free(values->memory);
  values->memory = calloc(size + 1, sizeof(ambit_text));
  Require(values->memory != NULL, "no memory");
  command->fields[command->count++] = ambit_array(key, type, values->memory, size);
  return values;
}

ambit_field Take(Command* command, ambit_key key) {
  for (size_t i = 0; i < command->count; ++i) {
    const ambit_field field = command->fields[i];
    if (field.key != key) continue;
    command->fields[i] = command->fields[--command->count];
    return field;
  }
  return ambit_array(key, AMBIT_TYPE_CHAR, NULL, 0);
}

static size_t Split(char* text, const char* separators, char** pieces, size_t most) {
  size_t count = 0;
  for (char* piece = strtok(text, separators); piece; piece = strtok(NULL, separators)) {
    Require(count < most, "too many values");
    pieces[count++] = piece;
  }
  return count;
}

static ambit_key KeyOf(const char* name) {
  ambit_key key = 0;
  while (!ambit_key_name(key) || strcmp(ambit_key_name(key), name) != 0) {
    Require(++key < kKeysEnd, name);
  }
  return key;
}

// The library converts whole numbers where it needs reals, so the type follows the spelling.
static uint16_t TypeOf(ambit_key key, const char* text, int floats) {
  if ((key == AMBIT_BODY || key == AMBIT_GEOMETRY) && strchr(text, ',')) return AMBIT_TYPE_TEXT;
  if (floats && key != AMBIT_ID) return AMBIT_TYPE_F32;
  if (strpbrk(text, ".e")) return AMBIT_TYPE_F64;
  return strchr(text, '-') ? AMBIT_TYPE_I64 : AMBIT_TYPE_U64;
}

static const char* NameOf(const char* text) { return strcmp(text, "-") == 0 ? "" : text; }

static size_t CountValues(const char* text) {
  size_t count = *text != '\0';
  while ((text = strchr(text, ',')) != NULL && *++text) ++count;
  return count;
}

static void AddList(Command* command, ambit_key key, uint16_t type, char* text) {
  const size_t size = CountValues(text);
  Values* values = AddField(command, key, type, size);
  for (size_t i = 0; i < size; ++i) {
    const char* piece = NameOf(strtok(i == 0 ? text : NULL, ","));
    if (type == AMBIT_TYPE_U64) values->u64s[i] = strtoull(piece, NULL, 10);
    if (type == AMBIT_TYPE_I64) values->i64s[i] = strtoll(piece, NULL, 10);
    if (type == AMBIT_TYPE_F64) values->f64s[i] = strtod(piece, NULL);
    if (type == AMBIT_TYPE_F32) values->f32s[i] = strtof(piece, NULL);
    if (type == AMBIT_TYPE_TEXT) values->texts[i] = (ambit_text){piece, strlen(piece)};
  }
}

static void AddHeadings(Command* command, char* text) {
  const size_t size = CountValues(text);
  double* wxyz = AddField(command, AMBIT_ORIENTATION, AMBIT_TYPE_F64, 4 * size)->f64s;
  for (size_t i = 0; i < size; ++i) {
    ambit_heading(strtod(strtok(i == 0 ? text : NULL, ","), NULL), wxyz + 4 * i);
  }
}

static uint64_t MaskOf(char* text) {
  char* pieces[kMaxTokens];
  uint64_t mask = 0;
  for (size_t i = Split(text, ",", pieces, kMaxTokens); i-- > 0;) {
    Require(IndexOf(pieces[i], kColumns) >= 0, pieces[i]);
    mask |= 1U << IndexOf(pieces[i], kColumns);
  }
  return mask;
}

static void AddValue(Command* command, const char* name, char* text, Table* regions, int floats) {
  const ambit_key key = KeyOf(name);
  const uint16_t type = TypeOf(key, text, floats);
  ambit_field field;
  if (IndexOf(name, "where shape stay_while") >= 0) {
    field = ambit_one_region(key, *Slot(regions, text));
  } else if (IndexOf(name, "name body geometry track parent expression") >= 0 &&
             type != AMBIT_TYPE_TEXT) {
    field = ambit_string(key, NameOf(text));
  } else if (key == AMBIT_WITH) {
    field = ambit_u64(key, MaskOf(text));
  } else if (key == AMBIT_ORDER) {
    field = ambit_i64(key, IndexOf(text, "any id distance"));
  } else if (key == AMBIT_AXES) {
    field = ambit_i64(key, IndexOf(text, "- z-up unity unreal godot"));
  } else if (key == AMBIT_PLACEMENT) {
    field = ambit_i64(key, IndexOf(text, "fixed anchored turned"));
  } else {
    AddList(command, key, type, text);
    return;
  }
  command->fields[command->count++] = field;
}

void Parse(char* line, Table* regions, Command* command) {
  const int floats = strstr(line, "\tf32=") != NULL;
  const int headings = strstr(line, "\theadings=") != NULL;
  char* tokens[kMaxTokens];
  const size_t count = Split(line, "\t\n", tokens, kMaxTokens);
  command->word_count = command->count = command->stored = 0;
  for (size_t i = 0; i < kMaxTokens; ++i) command->words[i] = "";
  for (size_t i = 0; i < count; ++i) {
    char* name = tokens[i];
    char* equals = strchr(name, '=');
    if (!equals) {
      command->words[command->word_count++] = name;
      continue;
    }
    const int each = equals[-1] == '*';
    equals[-each] = '\0';
    if (strcmp(name, "query") == 0) {
      command->query = strtoul(equals + 1, NULL, 10);
    } else if (IndexOf(name, "f32 headings") < 0) {
      if (headings && strcmp(name, "orientation") == 0) {
        AddHeadings(command, equals + 1);
      } else {
        AddValue(command, name, equals + 1, regions, floats);
      }
      if (each) command->fields[command->count - 1].flags |= AMBIT_EACH;
    }
  }
}
