// A frozen model's word vectors, which are computed for many texts at once and kept text by text.

import type { Floats } from '../../../backends/backend.js';
import { joinFloats } from '../../../kernels/scores.js';
import { inGroups, type Plan, usedRows } from '../../../preprocess/subwords/windows.js';

/** Enough subwords to find windows of like length, and few enough that a second copy of their vectors is small. */
const RUN_SUBWORDS = 8192;

export function runsOf(plans: readonly Plan[]): Plan[][] {
  return inGroups(plans, RUN_SUBWORDS, ({ windows }) => usedRows(windows));
}

/** data: [words, width], text after text. */
export function splitVectors(data: Float32Array, plans: readonly Plan[], width: number): Float32Array[] {
  let end = 0;
  return plans.map(({ ranges }) => {
    const start = end;
    end += (ranges.length / 2) * width;
    return data.slice(start, end);
  });
}

export function joinVectors(texts: readonly Float32Array[], width: number): Floats {
  const data = joinFloats(texts);
  return { data, shape: [data.length / width, width] };
}
