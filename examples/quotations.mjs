// From a language model's quotations to a small tagger of your own: place them, score them, train on them, load the best.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { alignQuotes, scoreEntities } from 'toxspan';
import { loadModel, runGrid } from 'toxspan/node';

// Made-up answers, with a model's usual slips: case, a typo, half a name, and a place that the text does not have.
const answers = [
  ['Ada Lovelace lived in London.', { PER: ['ada lovelace'], LOC: ['London'] }],
  ['Marie Curie moved to Paris.', { PER: ['Curie'], LOC: ['Paris', 'Warsaw'] }],
  ['In Canada, Ada met Alan Turing.', { LOC: ['Canada'], PER: ['Ada', 'Alan Turring'] }],
  ['Grace Hopper lived in New York.', { PER: ['Grace Hopper'], LOC: ['“New York”'] }],
  ['Alan Turing moved to Manchester.', { PER: ['Alan Turing'], LOC: ['Manchester'] }],
  ['Nobody lived in that house.', {}],
  ['Emmy Noether lived in Erlangen.', { PER: ['Emmy Noether'], LOC: ['Erlangen'] }],
  ['Lise Meitner moved to Berlin.', { PER: ['Lise Meitner'], LOC: ['Berlin'] }],
];

const examples = answers.map(([text, answer]) => {
  const quotes = Object.entries(answer).flatMap(([label, list]) => list.map((words) => ({ text: words, label })));
  const { spans, unmatched } = alignQuotes(text, quotes);
  for (const index of unmatched) console.log(`Not in the text: ${quotes[index].text}`);
  return { text, spans };
});

// The gold of the first two texts.
const span = (start, end, label) => ({ start, end, label });
const gold = [
  [span(0, 12, 'PER'), span(22, 28, 'LOC')],
  [span(0, 11, 'PER'), span(21, 26, 'LOC')],
];
const placed = examples.slice(0, 2).map(({ spans }) => spans);
for (const match of ['strict', 'partial'])
  console.log(`${match} F1: ${scoreEntities(gold, placed, { match }).micro.f1}`);

const out = await mkdtemp(join(tmpdir(), 'quotations-'));
const data = { train: examples.slice(0, 6), dev: examples.slice(6) };
const [{ folders }] = await runGrid({ data, runs: { linear: { preset: 'linear' } } }, { out, seeds: [1, 2, 3] });

// The best seed is chosen on dev.
let best = { f1: -1 };
for (const folder of folders) {
  const model = await loadModel(folder);
  const { entityF1: f1 } = await model.evaluate(data.dev);
  if (f1 > best.f1) best = { f1, model };
}
await rm(out, { recursive: true });

const text = 'Rosalind Franklin lived in Cambridge.';
const [spans] = await best.model.predict([text]);
for (const { start, end, label } of spans) console.log(`${label}: ${text.slice(start, end)}`);

// Prints:
// Not in the text: Warsaw
// strict F1: 0.75
// partial F1: 0.875
// PER: Rosalind Franklin
// LOC: Cambridge
