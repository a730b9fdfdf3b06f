// Finds how many passages may leave the accurate detector after its middle layer, on development texts alone, and writes
// the bound into its detector.json as `exitBelow`. The network reads each of about 5,000 texts once.
// Run: npx tsx bench/early-exit.ts [folder]
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFileAtomic } from '../src/common/atomic.js';
import { encodeJson } from '../src/common/bytes.js';
import { mean } from '../src/common/mean.js';
import { networkOf } from '../src/detector/any.js';
import { DETECTOR, loadDetectorModel } from '../src/detector/format.js';
import { chosenLogits } from '../src/detector/networks/exit.js';
import type { Logits } from '../src/detector/networks/outputs.js';
import { detectorOf } from '../src/detector/running.js';
import { sample } from '../src/detector/training/corpus/hash.js';
import { auc } from '../src/moderation/audit/auc.js';
import { readAuditData, readWideData } from '../src/moderation/audit/data.js';
import type { JudgedSource } from '../src/moderation/audit/sources.js';
import { readDetectorFiles } from '../src/storage/detector-folder.js';
import { dataFile } from './harness.js';
import { markdown } from './report.js';

/** The most that an exit may cost: in the sources' mean AUC, and in the share of texts whose spans change. */
const LIMITS = { auc: 0.002, changed: 0.002 };
const BOUNDS = [-5, -4.5, -4, -3.5, -3, -2.5, -2, -1.5, -1];
const MOST = { english: 200, foreign: 40, core: 400 };

const folder = process.argv[2] ?? fileURLToPath(new URL('../models/accurate', import.meta.url));
const data = dirname(dirname(dataFile('wikipedia-talk/gc.csv')));
const [core, wide] = [await readAuditData(data, 'dev', MOST.core), await readWideData(data, 'dev', MOST.english)];
const foreign = Object.values(wide.languages).flatMap((sources) => Object.values(sources));
const sources: JudgedSource[] = [
  { hate: false, texts: core.civil.map((text) => ({ text })) },
  { hate: false, texts: core.posts },
  { hate: false, texts: foreign.flatMap(({ texts }) => sample(texts, MOST.foreign)) },
  ...Object.values(wide.sources),
];

const files = await readDetectorFiles(folder);
const model = { ...loadDetectorModel(files), exitBelow: undefined };
const network = networkOf(model);
/** Every passage's logits, in the order in which the texts ask for them. */
const known: Logits[] = [];

function judge(below: number) {
  const left: boolean[] = [];
  const detector = detectorOf(model, (passages) =>
    passages.map((words) => {
      known[left.length] ??= (network([words]) as Logits[])[0];
      const logits = chosenLogits(known[left.length], words, below);
      left.push(logits !== known[left.length]);
      return logits;
    }),
  );
  return sources.map(({ hate, texts }) => {
    const first = left.length;
    const verdicts = texts.map(({ text }) => detector.judge(text));
    const [positives, negatives] = [true, false].map((kind) =>
      verdicts.flatMap(({ attributes }, i) =>
        texts[i].positive === kind ? attributes[hate ? 'identityAttack' : 'toxicity'] : [],
      ),
    );
    const spans = verdicts.map((verdict) => JSON.stringify(verdict.spans));
    return { spans, area: auc(positives, negatives), left: left.slice(first) };
  });
}

const whole = judge(-Infinity);
const share = (all: boolean[]): number => mean(all.map(Number));
const results = BOUNDS.map((below) => {
  const found = judge(below);
  const costs = found.map(({ area }, i) => whole[i].area - area).filter(Number.isFinite);
  const changed = share(found.flatMap(({ spans }, i) => spans.map((own, text) => own !== whole[i].spans[text])));
  const left = [found[0].left, found[1].left, found.flatMap((source) => source.left)].map(share);
  return { below, left, changed, cost: mean(costs), worst: Math.max(...costs) };
});

console.log(`${sources.flatMap(({ texts }) => texts).length} development texts`);
console.log(
  markdown(
    ['Bound', 'Civil passages that leave', "Trial posts'", 'All', 'Verdicts changed', 'Mean AUC lost', 'Most AUC lost'],
    results.map(({ below, left, changed, cost, worst }) => [
      `${below}`,
      ...[...left, changed].map((value) => `${(100 * value).toFixed(2)}%`),
      ...[cost, worst].map((value) => value.toFixed(4)),
    ]),
  ),
);
// One step short of the last bound that passes, since it was chosen on these texts.
const failing = results.findIndex(({ changed, cost }) => changed > LIMITS.changed || cost > LIMITS.auc);
const exitBelow = BOUNDS[(failing < 0 ? BOUNDS.length : failing) - 2];
console.log(`exitBelow: ${exitBelow ?? 'none'}`);
const manifest = JSON.parse(new TextDecoder().decode(files[DETECTOR]));
await writeFileAtomic(join(folder, DETECTOR), encodeJson({ ...manifest, exitBelow }));
