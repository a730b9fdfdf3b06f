// The embedded detector against obscenity, the npm word filter, on toxic and on civil comments. Needs `npm run build`.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from 'obscenity';
import { readDataset } from '../../src/datasets/index.js';
import { readCivil } from '../../src/datasets/public/civil.js';
import { compare, dataFile, report, skip, Unavailable } from '../harness.js';

const built = new URL('../../dist/detect.js', import.meta.url).href;
const title = { peer: 'obscenity', goal: 1 };

/** The median, over fresh processes, of the time from before the import to the first result. */
function startUp(): number {
  const script = `const t = performance.now(); (await import('${built}')).detect('You are an idiot.'); console.log(performance.now() - t)`;
  const run = (): number => Number(execFileSync(process.execPath, ['--input-type=module', '--eval', script]));
  return Array.from({ length: 11 }, run).sort((a, b) => a - b)[5];
}

try {
  const { detect }: typeof import('../../src/detect.js') = await import(built).catch(() => {
    throw new Unavailable('needs npm run build');
  });
  const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
  // So many that their words overflow the detector's memory of spellings, as a real stream's would.
  const sets = {
    "SemEval's train posts": (await readDataset(dataFile('semeval2021/tsd_train.csv'))).map(({ text }) => text),
    'civil comments': Object.values(await readCivil(dirname(dirname(dataFile('wikipedia-talk/gc.csv'))))).flat(),
  };
  for (const [name, texts] of Object.entries(sets)) {
    await compare({
      ...title,
      work: `Detect, ${texts.length} ${name}`,
      rounds: 5,
      ours: () => texts.filter((text) => detect(text).length > 0).length,
      theirs: () => texts.filter((text) => matcher.getAllMatches(text).length > 0).length,
      agree: (ours, theirs) => `flags ${ours}, against ${theirs}`,
    });
  }
  report({ table: `Import of toxspan/detect and the first result: ${startUp().toFixed(0)} ms` });
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  skip({ ...title, work: 'Detect' }, error.message);
}
