#!/usr/bin/env bash
# Makes the shipped detectors in models/, their scales for the server, and the figures of their model card.
# It needs Linux, micromamba and g++. If it is stopped, run it again and it goes on. To start anew, remove runs/weights.
set -euo pipefail
cd "$(dirname "$0")/.."
out=runs/weights
vectors=.cache/glove-100d.txt

test/native/install.sh
source test/native/.cache/env.sh
export NODE_OPTIONS=--max-old-space-size=12000
[ -f "$vectors" ] || node bench/write-glove.mjs "$vectors"
npm run generate

[ -f "$out/detector.json" ] || npx tsx src/cli.ts train-detector --out "$out" --seed 1 --backend node \
  --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --teacher unitary/toxic-bert --vectors "$vectors"
rm models/accurate/* models/embedded/*
cp "$out"/*.{json,txt,safetensors} models/accurate
cp "$out"/fast/* models/embedded

npx tsx bench/early-exit.ts
npm run generate
npx tsx bench/perspective-scale.ts
npx tsx bench/model-card.ts
