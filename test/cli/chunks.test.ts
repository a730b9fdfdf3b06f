import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { renderScores } from '../../src/display/terminal.js';
import { scoreSpans } from '../../src/metrics/index.js';
import { file } from '../datasets/files.js';
import { root, scratchFolder } from '../support/environment.js';
import { toxspan } from './run.js';

const chunks = join(root, 'examples/chunks.conll');

test('a model trained with a feature column and a gazetteer finds its column by itself', async () => {
  const features = { buckets: 8192, gazetteers: { pets: 'pets.txt' } };
  const config = file('config.json', JSON.stringify({ embed: { features }, training: { epochs: 60 } }));
  writeFileSync(join(dirname(config), 'pets.txt'), '\ufeffdog\r\n\r\nguinea pig\r\n');
  const out = join(scratchFolder(), 'run');
  await toxspan(['train', '--train', chunks, '--feature-columns', '2', '--config', config, '--out', out]);
  const saved = JSON.parse(readFileSync(join(out, 'toxspan.json'), 'utf8'));
  expect(saved.embed[0].config).toMatchObject({ dropout: 0.2, gazetteers: { pets: ['dog', 'guinea pig'] } });

  const gold = readFileSync(chunks, 'utf8');
  const [scored, marked, bare, inspected] = await Promise.all([
    toxspan(['evaluate', chunks, '--model', out, '--json']),
    toxspan(['detect', '--model', out, '--format', 'conll'], { input: gold.replace(/ \S+$/gm, '') }),
    toxspan(['detect', 'the dog', '--model', out]),
    toxspan(['inspect', out, '--input', chunks, '--top', '99']),
  ]);
  expect(JSON.parse(scored.stdout).entityF1).toBe(1);
  expect(marked.stdout).toBe(`${gold}\n`);
  expect(bare).toMatchObject({ code: 1, stderr: expect.stringContaining('needs the feature column 2') });
  expect(inspected.stdout).toMatch(/Labels: NP, PP, VP\nFeature columns: 2.*B-NP -> I-NP.*dog: I-NP.*pets\[0\]=B/s);
});

test.each([
  ['X', 'Entity F1'],
  [undefined, 'SemEval F1'],
])('with the label %s, the scores lead with %s', (label, name) => {
  const spans = [{ start: 0, end: 1, label }];
  expect(renderScores(scoreSpans([{ text: 'a', spans }], [spans])).split('\n')[1]).toContain(name);
});
