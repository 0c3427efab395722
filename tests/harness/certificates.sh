#!/bin/sh
# Usage: certificates.sh FOLDER. Makes NAME.pem and NAME.key there, for two authorities (ca and
# other-ca), for server and client, which ca signs, and for stranger, which other-ca signs.
set -eu
cd "$1"

# issue NAME [ARGUMENT...]
issue() {
  name=$1
  shift
  openssl req -x509 -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj "/CN=$name" \
    -keyout "$name.key" -out "$name.pem" "$@" 2>log || { cat log >&2 && false; }
}

leaf=basicConstraints=critical,CA:FALSE
issue ca
issue other-ca
issue server -CA ca.pem -CAkey ca.key -addext $leaf -addext subjectAltName=DNS:ambit.test
issue client -CA ca.pem -CAkey ca.key -addext $leaf
issue stranger -CA other-ca.pem -CAkey other-ca.key -addext $leaf
