#!/bin/sh
# The three forms of POST /classify, and a batch.
set -eu
cd "$(dirname "$0")"
url=${GPFACE_URL:-http://127.0.0.1:8000}
post() { curl -sS --fail-with-body -w '\n' -H "Authorization: Bearer ${GPFACE_API_KEY:-}" "$@"; }

post -F file=@average-woman.jpg "$url/classify"
post --data-binary @average-man.jpg "$url/classify?max_faces=1"
printf '{"image": "%s"}' "$(base64 <average-woman.jpg | tr -d '\n')" | post --json @- "$url/classify"
post -F files=@average-woman.jpg -F files=@average-man.jpg "$url/classify/batch"
