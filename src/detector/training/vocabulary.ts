// Chooses a detector's words, and says of each how rude and how English it is.
import { Dictionary, SOUGHT } from '../reading/dictionary.js';
import { SKIPPED } from '../reading/markup.js';
import { Reader } from '../reading/reader.js';
import { fold } from '../reading/respell.js';
import { DISGUISED, GUESSED } from '../reading/word.js';
import { countUsage, Usage, type UsedText } from './usage.js';

const WORD = /^(?:[a-z]{1,20}(?:'[a-z]{1,2})?|[!-/:-@[-`{-~\ufffc])$/;
const EMOJI = /^[\p{Extended_Pictographic}\p{RI}]/u;

/** Words that get vectors, and the bytes of all words. */
const CORE = 48_000;
const BYTES = 595_000;
/** So many of the pretrained words are words in their own right, whatever they are near. */
const FAMILIAR = 50_000;
/** Past this rank, a pretrained word of four letters or fewer is more often a slip than a word. */
const OBSCURE = 200_000;
/** A word in its own right is also any that the corpus has this often. */
const FREQUENT = 12;

/** The raters' shares of a word must add up to this, as one mark may be a slip of the hand. */
const WITNESSED = 1.2;

/** The rudeness of a lexicon's main word, by severity from 1 to 3; and of its other spellings and its doubtful words. */
const listedRudeness = (severity: number): number => 15 + 15 * severity;
const BARELY = SOUGHT - 1;

/**
 * Of text in another language: the chance that it is the one in which a word is commonest, any word's frequency, and
 * the share of loans. And the frequency and uses from which its word joins the dictionary.
 */
const FOREIGN = { language: 0.3, anyWord: 3e-6, loans: 0.03, known: 3e-4, uses: 4 };

export interface VocabularySources {
  /** In English. */
  texts: Iterable<UsedText>;
  /** Harmless texts in other languages, whose frequent words must not be taken for disguised English ones. */
  foreign?: readonly { text: string; language?: string }[];
  /** Rude words, each with the main words that it is a form of, and a severity from 1 to 3. */
  lexicon?: readonly { word: string; canonical: readonly string[]; severity: number }[];
  names?: readonly string[];
  /** The words of pretrained vectors, most frequent first. */
  pretrained?: readonly string[];
  /** Words that must get vectors, such as identity terms. */
  terms?: readonly string[];
}

export interface Vocabulary {
  dictionary: Dictionary;
  /** How often each word is in the training text. */
  counts: number[];
  /** This many first words get vectors, and the rude ones are among them. The rest are known only to be no disguise. */
  core: number;
}

function englishOdds(frequency: number, elsewhere: number, rude: boolean): number {
  const foreign = FOREIGN.language * elsewhere + FOREIGN.anyWord + FOREIGN.loans * frequency;
  // All languages borrow English nouns, and a rude word is no witness in its own case.
  const most = rude ? 0 : frequency > 1e-3 ? 3 : 1.5;
  return Math.round(4 * Math.max(rude ? 0 : -4, Math.min(most, Math.log((frequency + 5e-7) / foreign))));
}

/** Each frequent word in Latin letters, with its highest frequency in any one language. */
function foreignFrequencies(texts: NonNullable<VocabularySources['foreign']>): Map<string, number> {
  const frequencies = new Map<string, number>();
  for (const language of new Set(texts.map((row) => row.language))) {
    const words = texts.flatMap((row) => (row.language === language && fold(row.text).match(/\p{L}+/gu)) || []);
    const latin = words.filter((word) => /^[a-z]+$/.test(word));
    // The Latin words in another script's text are mostly names and English.
    if (latin.length < words.length / 5) continue;
    const counts = new Map<string, number>();
    for (const word of latin) counts.set(word, (counts.get(word) ?? 0) + 1);
    for (const [word, count] of counts) {
      const frequency = count / words.length;
      if (count >= FOREIGN.uses && frequency >= Math.max(FOREIGN.known, frequencies.get(word) ?? 0))
        frequencies.set(word, frequency);
    }
  }
  return frequencies;
}

/** The lexicon's single words. A main word without an entry of its own takes the severity of its first form. */
function lexiconWords(lexicon: VocabularySources['lexicon'] = []): Map<string, { severity: number; main: boolean }> {
  const words = new Map(lexicon.map(({ word, severity }) => [fold(word), { severity, main: false }]));
  for (const { canonical, severity } of lexicon)
    for (const word of canonical.map(fold))
      words.set(word, { severity: words.get(word)?.severity ?? severity, main: true });
  return new Map([...words].filter(([word]) => /^[a-z]{3,20}$/.test(word)));
}

/**
 * The corpus's words, the frequent pretrained ones and the lexicon's come first, by frequency. After them come the
 * harmless words that the reader would otherwise take for a disguise.
 */
export function buildVocabulary({
  texts,
  foreign: others = [],
  lexicon,
  names = [],
  pretrained = [],
  terms = [],
}: VocabularySources): Vocabulary {
  const usages = countUsage(texts);
  const unused = new Usage();
  const usage = (word: string): Usage => usages.get(word) ?? unused;
  const total = [...usages.values()].reduce((sum, { count }) => sum + count, 0);
  const ranks = new Map(pretrained.map((word, rank) => [word, rank]));
  const rank = (word: string): number => ranks.get(word) ?? Infinity;
  const [foreign, listed, named] = [foreignFrequencies(others), lexiconWords(lexicon), new Set(names.map(fold))];

  const rudeness = (word: string): number => {
    const { share, marks, rated, count, abusive, civil } = usage(word);
    const notable = /^[a-z']{3,}$/.test(word) && 100 * share >= SOUGHT;
    const marked = notable && marks >= WITNESSED ? 100 * share : notable && rank(word) >= FAMILIAR ? BARELY : 0;
    const entry = listed.get(word);
    if (!entry) return marked;
    // An ordinary word too, like "cracker": civil texts use it, raters pass it, or the news uses it and abuse does not.
    const passed = civil > abusive / 3 + 1 || (rated >= FREQUENT && 100 * share < SOUGHT / 2);
    const ordinary = passed || ((rank(word) < FAMILIAR || named.has(word)) && abusive < 3);
    const sought = !ordinary && (entry.main || count >= FREQUENT);
    return Math.max(marked, sought ? listedRudeness(entry.severity) : civil > abusive + 1 ? 0 : BARELY);
  };
  const dictionaryOf = (words: string[]): Dictionary => {
    const rude = Int8Array.from(words, rudeness);
    const odds = (word: string, id: number) =>
      englishOdds(usage(word).count / total, foreign.get(word) ?? 0, rude[id] > 0);
    return new Dictionary(words, rude, Int8Array.from(words, odds));
  };
  /** By Zipf's law, with less weight on the pretrained words' text than on the corpus. */
  const frequency = (word: string): number => usage(word).count / total + 0.03 / (rank(word) + 10);
  const byFrequency = (words: Iterable<string>): string[] =>
    [...new Set(words)]
      .filter((word) => WORD.test(word) || EMOJI.test(word))
      .map((word) => [word, frequency(word)] as const)
      .sort((a, b) => b[1] - a[1])
      .map(([word]) => word);
  /** How a reader that knows only these words takes a spelling: as `DISGUISED`, as `GUESSED`, or as neither. */
  const misreader = (words: string[]): ((spelling: string) => number) => {
    const reader = new Reader(dictionaryOf(words));
    return (spelling) =>
      reader.dictionary.id(spelling) < 0 ? reader.read(spelling)[0].flags & (DISGUISED | GUESSED) : 0;
  };
  /** Being a name or a pretrained word is enough against a guess. A sure disguise must be seen in civil use. */
  const harmless = (word: string, reading: number): boolean => {
    const { marks, abusive, civil } = usage(word);
    if (listed.has(word) || (marks >= 0.5 && civil < abusive)) return false;
    if (reading === DISGUISED && !named.has(word)) return civil > abusive;
    const known = named.has(word) || rank(word) < (word.length > 4 ? Infinity : OBSCURE);
    return abusive < 4 * (civil + (known ? 1 : 0));
  };

  const seen = [...usages.keys()].filter((word) => usage(word).count > 1);
  const needed = new Set([...terms, ...foreign.keys(), SKIPPED, ...seen.filter((word) => EMOJI.test(word))]);
  const candidates = byFrequency([...seen, ...pretrained.slice(0, FAMILIAR), ...needed, ...listed.keys()]);
  const established = (word: string): boolean =>
    needed.has(word) || rank(word) < FAMILIAR || usage(word).count >= FREQUENT || listed.get(word)?.main === true;
  // A rare spelling of a rude word, such as "stoopid", is better read as that word.
  const draft = misreader(candidates.filter(established));
  const own = candidates.filter((word) => !draft(word) || harmless(word, draft(word)));
  const kept = new Set(own.filter((word) => needed.has(word) || rudeness(word) > 0));
  for (const word of own) if (kept.size < CORE) kept.add(word);
  const core = own.filter((word) => kept.has(word));

  const words = [...core];
  let bytes = Buffer.byteLength(core.join(' '));
  const misread = misreader(core);
  for (const word of new Set([...byFrequency(named), ...byFrequency([...pretrained, ...usages.keys()])])) {
    const reading = bytes + word.length < BYTES ? misread(word) : 0;
    if (!reading || rudeness(word) > 0 || !(established(word) || harmless(word, reading))) continue;
    words.push(word);
    bytes += word.length + 1;
  }
  return { dictionary: dictionaryOf(words), counts: words.map((word) => usage(word).count), core: core.length };
}
