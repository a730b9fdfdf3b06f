// Time and memory at 1, 10 and 100 times the length, and memory over a million calls.
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { BiaffineSpanDecoder, type BiaffineSpanDecoderOptions } from '../../src/biaffine/index.js';
import { Crf } from '../../src/crf/index.js';
import { detect } from '../../src/detect.js';
import { tokenize } from '../../src/preprocess/index.js';
import { schemeTags, spansToTags, tagsToSpans } from '../../src/tagging/index.js';
import { normals, report } from '../harness.js';
import { figure, markdown } from '../report.js';

/** Makes the input of some size, and returns the work on it. */
type Job = (size: number) => () => unknown;

const MEGABYTE = 1e6;
const scheme = 'BIO';
const crf = new Crf({ tags: schemeTags(scheme, [...'abcd']), scheme });

/** Each is repeated to the length. */
const TEXTS = {
  prose: "I don't think the council read its own report, and only an idiot would. ",
  'one word': 'abcdefghij',
  punctuation: '?!.-*',
  spaces: ' ',
  'Chinese without spaces': '今天天气很好',
  'a span every three words': 'you are stupid ',
};

const onText =
  (work: (text: string) => unknown, unit: string): Job =>
  (size) => {
    const text = `a ${unit.repeat(size / unit.length)} b`;
    return () => work(text);
  };

const tagging: Job = (size) => {
  const tokens = tokenize('ab '.repeat(size));
  const spans = tokens.filter((_, index) => index % 2).map(({ start, end }) => ({ start, end }));
  return () => tagsToSpans(tokens, spansToTags(tokens, spans, { scheme }), { scheme });
};

const onEmissions =
  (work: (emissions: { data: Float32Array; shape: number[] }) => unknown, deviation = 1): Job =>
  (size) => {
    const emissions = { data: normals(size * crf.tags.length, 1, deviation), shape: [size, crf.tags.length] };
    return () => work(emissions);
  };

const loss = (deviation: number): Job =>
  onEmissions((emissions) => crf.loss(emissions, new Int32Array(emissions.shape[0])), deviation);

const spanProbabilities = onEmissions((emissions) =>
  crf.spanProbabilities(
    emissions,
    Array.from({ length: emissions.shape[0] / 2 }, (_, i) => ({ startToken: 2 * i, endToken: 2 * i + 1 })),
  ),
);

const decoding =
  (options: BiaffineSpanDecoderOptions, layout: 'square' | 'banded' = 'square'): Job =>
  (size) => {
    const shape = [size, layout === 'square' ? size : 10, 2];
    const scores = { data: normals(shape[0] * shape[1] * shape[2], 1), shape };
    const decoder = new BiaffineSpanDecoder(options);
    return () => decoder.decode(scores, { layout });
  };

type Case = [work: string, size: number, unit: string, job: Job];

const CASES: Case[] = [
  ...Object.entries({ tokenize, detect }).flatMap(([name, work]) =>
    Object.entries(TEXTS).map(([kind, unit]): Case => [`${name}, ${kind}`, 5000, 'characters', onText(work, unit)]),
  ),
  ['Spans to tags and back, a span every two tokens', 1000, 'tokens', tagging],
  ['CRF loss and gradients, 9 tags', 1000, 'tokens', loss(1)],
  ['The same in log space, scores of about 10,000', 1000, 'tokens', loss(1e4)],
  ['Viterbi', 1000, 'tokens', onEmissions((emissions) => crf.viterbi(emissions))],
  ['Span probabilities, a span every two tokens', 1000, 'tokens', spanProbabilities],
  ['Biaffine decoding, dense, a band of 10', 1000, 'tokens', decoding({}, 'banded')],
  ['Biaffine decoding, dense, square', 40, 'tokens', decoding({})],
  ['The same, nested', 40, 'tokens', decoding({ nested: true })],
  ['The same, exact', 40, 'tokens', decoding({ strategy: 'exact' })],
];

function bytesInUse(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

function bytesKept(): number {
  // Array buffers are freed by the collection after the one that finds them dead.
  gc?.();
  gc?.();
  return bytesInUse();
}

/** The most that one call adds, garbage included. That peak comes just before a collection, or at the end. */
function peakBytes(work: () => unknown): number {
  const before = bytesKept();
  const profiler = new GCProfiler();
  profiler.start();
  work();
  const after = bytesInUse();
  const peaks = profiler
    .stop()
    .statistics.map(({ beforeGC: { heapStatistics } }) => heapStatistics.usedHeapSize + heapStatistics.externalMemory);
  return Math.max(after, ...peaks) - before;
}

/** The median of at least three calls. */
function milliseconds(work: () => unknown): number {
  const times: number[] = [];
  for (const end = performance.now() + 200; times.length < 3 || performance.now() < end; ) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const growth = CASES.map(([name, size, unit, job]) => {
  milliseconds(job(size));
  const runs = [1, 10, 100].map((factor) => {
    const work = job(factor * size);
    return { megabytes: peakBytes(work) / MEGABYTE, time: milliseconds(work) };
  });
  const cells = runs.map(({ time, megabytes }) => `${figure(time)} ms, ${figure(megabytes)} MB`);
  return [name, `${size.toLocaleString('en')} ${unit}`, ...cells, figure(runs[2].time / runs[1].time)];
});
report({ table: markdown(['Work', 'Length', 'x 1', 'x 10', 'x 100', 'Time, x 100 over x 10'], growth) });

// A new word in each call would show a cache that never forgets.
let calls = 0;
const REPEATED = {
  detect: () => detect(`you idiot ${(calls++).toString(36)}`),
  'CRF loss and gradients': loss(1)(4),
  'Biaffine decoding': decoding({})(4),
};
const kept = Object.entries(REPEATED).map(([name, work]) => {
  const cells = [1e4, 9e4, 9e5].map((count) => {
    for (let call = 0; call < count; call++) work();
    return (bytesKept() / MEGABYTE).toFixed(1);
  });
  return [name, ...cells];
});
report({ table: markdown(['MB in use after', '10,000 calls', '100,000', '1,000,000'], kept) });
