#!/usr/bin/env bash
# Prints a document's first fenced block in a language, so that a test can run it.
set -euo pipefail

if (($# != 2)); then
  echo "Usage: $0 FILE.md LANGUAGE" >&2
  exit 2
fi

awk -v fence="\`\`\`$2" '
  inside && $0 == "```" { closed = 1; exit }
  inside { print }
  $0 == fence { inside = 1 }
  END { exit !closed }
' "$1" || {
  echo "$1: no block of $2" >&2
  exit 1
}
