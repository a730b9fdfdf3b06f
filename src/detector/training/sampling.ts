// Chooses the texts that the transformer is trained on.
import { sample } from './corpus/hash.js';
import { type CorpusText, isToxic } from './corpus/types.js';

/**
 * How many toxic and other texts of each source are in a sample of the usual size. Every style has both kinds, or the
 * network would learn to tell the source.
 */
const SAMPLE: Record<string, [toxic: number, other: number]> = {
  rated: [7000, 1200],
  dynahate: [5500, 5500],
  edos: [2000, 2500],
  'measuring-hate-speech': [2000, 2600],
  'davidson-tweets': [1300, 1700],
  paradetox: [2000, 1200],
  hatemoji: [400, 400],
  'implicit-hate': [1100, 1500],
  'jigsaw-balanced': [3200, 1800],
  'jigsaw-french': [700, 400],
  'wikipedia-talk': [100, 1800],
  goemotions: [0, 6000],
  'github-incivility': [300, 1300],
  'stack-overflow': [0, 700],
  'identity-templates': [500, 700],
  germeval2018: [1700, 1700],
  gahd: [1600, 1600],
  'told-br': [2200, 1900],
  mlma: [1500, 1100],
  cold: [1500, 1500],
  beep: [1700, 1700],
  tatoeba: [0, 4000],
};
/** The second pass takes these from what the first has left. */
const SECOND_SAMPLE: typeof SAMPLE = {
  rated: [5000, 1500],
  dynahate: [2600, 2600],
  edos: [1400, 1700],
  'measuring-hate-speech': [900, 1200],
  'davidson-tweets': [700, 700],
  paradetox: [1500, 800],
  hatemoji: [400, 400],
  'implicit-hate': [400, 600],
  'jigsaw-balanced': [550, 900],
  'wikipedia-talk': [0, 1100],
  goemotions: [0, 2500],
  'github-incivility': [0, 400],
  'identity-templates': [200, 300],
  gahd: [1000, 1000],
  'told-br': [900, 900],
  mlma: [500, 400],
  cold: [700, 700],
  beep: [800, 800],
};
/** In UTF-16 units. One label on a longer text teaches little for what it costs. Marked words are worth more. */
const LONGEST = { labelled: 360, marked: 640 };

function drawn(texts: readonly CorpusText[], sizes: typeof SAMPLE, share: number): CorpusText[] {
  const short = texts.filter(({ text, toxicPost }) => text.length <= LONGEST[toxicPost ? 'marked' : 'labelled']);
  return Object.entries(sizes).flatMap(([name, counts]) =>
    counts.flatMap((count, other) =>
      sample(
        short.filter((row) => row.source === name && isToxic(row) === !other),
        Math.ceil(share * count),
      ),
    ),
  );
}

/** `share` scales the usual sample. A smaller one is part of a larger one, and any has all of a site's own rows. */
export function sampleOf(texts: readonly CorpusText[], share: number): CorpusText[] {
  const written = texts.filter(({ source }) => source === 'written');
  return [
    ...drawn(texts, SAMPLE, share),
    ...sample(written, Math.ceil(share * written.length)),
    ...texts.filter(({ source }) => source === 'own'),
  ];
}

export const secondSampleOf = (left: readonly CorpusText[], share: number): CorpusText[] =>
  drawn(left, SECOND_SAMPLE, share);
