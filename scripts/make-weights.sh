#!/usr/bin/env bash
# Makes the shipped detectors in models/, their scales for the server, and the figures of their model card.
# With the argument `fast`, it keeps the accurate detector that is there, and makes all the rest.
# It needs Linux, micromamba and g++. If it is stopped, run it again and it goes on. To start anew, remove runs/weights.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ "$*" =~ ^(fast)?$ ]] || { echo 'Usage: npm run weights [-- fast]' >&2 && exit 2; }
vectors=.cache/glove-100d.txt

test/native/install.sh
source test/native/.cache/env.sh
export NODE_OPTIONS=--max-old-space-size=12000
[ -f "$vectors" ] || node bench/write-glove.mjs "$vectors"
npm run generate

make_model() {
  local out="runs/weights/$1"
  [ -f "$out/detector.json" ] ||
    npx tsx src/cli.ts train-detector --out "$out" --seed 1 --backend node --vectors "$vectors" "${@:2}"
  rm "models/$1"/*
  find "$out" -maxdepth 1 -type f ! -name '.*' -exec cp {} "models/$1" \;
}

if [ $# = 0 ]; then
  make_model accurate --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --teacher unitary/toxic-bert
  npx tsx bench/early-exit.ts
fi
make_model embedded --teacher models/accurate --epochs 2

npm run generate
npx tsx bench/perspective-scale.ts
npx tsx bench/model-card.ts
