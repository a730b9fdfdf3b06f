// A detector whose network gives each word the scores of a table, so that tests can try the deciding step alone.

import { Dictionary } from '../../src/detector/reading/dictionary.js';
import { detectorOf } from '../../src/detector/running.js';
import { logit } from '../../src/kernels/logistic.js';

/** Each word's chance to be marked, and its toxicity, insult, profanity, threat and identity attack. */
export const WORDS = {
  darn: [0.9, 0.9, 0.1, 0.95, 0.01, 0.01],
  fool: [0.9, 0.9, 0.8, 0.1, 0.01, 0.01],
  ugh: [0.9, 0.7, 0.1, 0.1, 0.01, 0.01],
  smite: [0.9, 0.9, 0.1, 0.01, 0.9, 0.01],
  deadmeat: [0.9, 0.9, 0.85, 0.01, 0.7, 0.01],
  tonight: [0.1, 0.6, 0.1, 0.01, 0.7, 0.01],
  whatever: [0.1, 0.8, 0.1, 0.01, 0.01, 0.01],
  daft: [0.4, 0.7, 0.7, 0.01, 0.01, 0.01],
  silly: [0.1, 0.4, 0.4, 0.01, 0.01, 0.01],
  fine: [0.01, 0.01, 0.01, 0.01, 0.01, 0.01],
  痴: [0.9, 0.9, 0.8, 0.01, 0.01, 0.01],
  '🔪': [0.9, 0.9, 0.01, 0.01, 0.9, 0.01],
};

/** `seen` collects the passages that its network is shown. */
export function given(languages = ['en']) {
  const seen = [];
  const curve = { slope: 1, intercept: 0 };
  const mode = { ...curve, threshold: 0.5, gate: 0.5 };
  const network = (passages) =>
    passages.map((words) => {
      seen.push(words.map(({ spelling }) => spelling).join(' '));
      const rows = words.map(({ key }) => WORDS[key] ?? WORDS.fine);
      return { values: Float64Array.from(rows.flatMap((row) => [row[0], ...row]).map(logit)), step: 7 };
    });
  const dictionary = new Dictionary(['fine', 'fool'], new Int8Array(2), new Int8Array(2));
  const attributes = Array(5).fill({ ...curve, flagFrom: 0.5 });
  const detector = detectorOf(
    { id: 'given', dictionary, languages, anyText: mode, toxicPost: mode, attributes },
    network,
  );
  const marked = (text, options?) =>
    detector.detect(text, options).map(({ start, end, label }) => `${label}: ${text.slice(start, end)}`);
  return { ...detector, seen, marked };
}
