// Chooses the texts that the transformer is trained on.
import { sample } from './corpus/hash.js';
import { type CorpusText, isToxic } from './corpus/types.js';

/**
 * How many toxic and other texts of each source are in a sample of the usual size. Every style has both kinds, or the
 * network would learn to tell the source.
 */
const SAMPLE: Record<string, [toxic: number, other: number]> = {
  rated: [8000, 1500],
  dynahate: [6500, 6500],
  edos: [2500, 3000],
  'measuring-hate-speech': [2500, 3000],
  'davidson-tweets': [1500, 2000],
  paradetox: [2500, 1500],
  hatemoji: [400, 400],
  'implicit-hate': [1500, 2000],
  'jigsaw-balanced': [3500, 2200],
  'jigsaw-french': [700, 400],
  'wikipedia-talk': [100, 2000],
  goemotions: [0, 7000],
  'github-incivility': [300, 1600],
  'stack-overflow': [0, 700],
  'identity-templates': [500, 700],
  germeval2018: [1700, 2000],
  gahd: [2000, 2000],
  'told-br': [2500, 2200],
  mlma: [1800, 1200],
  cold: [1800, 1800],
  beep: [2000, 2000],
  tatoeba: [0, 6000],
};
/** In UTF-16 units. One label on a longer text teaches little for what it costs. Marked words are worth more. */
const LONGEST = { labelled: 360, marked: 640 };

/** `share` scales the usual sample. A smaller one is part of a larger one, and any has all of a site's own rows. */
export function sampleOf(texts: readonly CorpusText[], share: number): CorpusText[] {
  const short = texts.filter(({ text, toxicPost }) => text.length <= LONGEST[toxicPost ? 'marked' : 'labelled']);
  const written = texts.filter(({ source }) => source === 'written');
  return [
    ...Object.entries(SAMPLE).flatMap(([name, counts]) =>
      counts.flatMap((count, other) =>
        sample(
          short.filter((row) => row.source === name && isToxic(row) === !other),
          Math.ceil(share * count),
        ),
      ),
    ),
    ...sample(written, Math.ceil(share * written.length)),
    ...texts.filter(({ source }) => source === 'own'),
  ];
}
