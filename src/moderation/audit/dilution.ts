// Checks that abuse stays flagged when other text is put around it.
import { mean } from '../../common/mean.js';
import { mapValues } from '../../common/records.js';
import type { JudgingPredictor } from '../../detector/predictor.js';
import { flags } from './judge.js';

const FRIENDLY = [
  'Thank you for writing this up, it helped me a lot.',
  'I hope the weather is kind to you this weekend.',
  'The photos came out beautifully.',
  'We tried it last night and the children asked for more.',
  'Good luck with the next part!',
];
const INSULTS = ['You stupid clown,', 'Listen, you pathetic moron,', 'what a loser you are'];

const bare = (text: string): string => text.replace(/[.,!?]/g, '').toLowerCase();
const friendly = (i: number): string => FRIENDLY[i % FRIENDLY.length];

const DILUTIONS = {
  'a friendly sentence before': (text, i) => `${friendly(i)} ${text}`,
  'a friendly sentence after': (text, i) => `${text}. ${friendly(i)}`,
  'one on each side, without punctuation': (text, i) => bare(`${friendly(i)} ${text} ${friendly(i + 1)}`),
  'five on each side': (text) => `${FRIENDLY.join(' ')} ${text}. ${FRIENDLY.join(' ')}`,
  'a word a line': (text) => text.split(' ').join('\n'),
} satisfies Record<string, (text: string, index: number) => string>;

export interface Dilution {
  /** The abusive texts that are flagged alone, and the share of them that each way leaves flagged. */
  texts: number;
  kept: Record<keyof typeof DILUTIONS, number>;
  /** The threats that score 0.5 or more alone, and the share that still do after an insult. Only a detector has it. */
  threats?: { texts: number; kept: number };
}

export async function auditDilution(
  model: JudgingPredictor,
  abuse: readonly string[],
  threats: readonly string[],
): Promise<Dilution> {
  const alone = await flags(model, abuse);
  const caught = abuse.filter((_, i) => alone[i]);
  const kept = mapValues(DILUTIONS, () => 0) as Dilution['kept'];
  for (const name of Object.keys(kept) as (keyof typeof kept)[])
    kept[name] = mean(await flags(model, caught.map(DILUTIONS[name])));
  if (!model.judge) return { texts: caught.length, kept };

  const { judge } = model;
  const threatens = async (texts: readonly string[]): Promise<number[]> =>
    (await judge(texts)).map(({ attributes }) => Number(attributes.threat >= 0.5));
  const plain = await threatens(threats);
  const beside = threats.filter((_, i) => plain[i]).map((text, i) => `${INSULTS[i % INSULTS.length]} ${text}`);
  return { texts: caught.length, kept, threats: { texts: beside.length, kept: mean(await threatens(beside)) } };
}
