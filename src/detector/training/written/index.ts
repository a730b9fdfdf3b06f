// Training text of kinds that the public sets lack. All of it is model-written and model-labelled, and it is offensive.
import { hashOf } from '../../../datasets/public/ratings.js';
import type { CorpusText } from '../corpus/types.js';
import basics from './basics.json';
import chat from './chat.json';
import everyday from './everyday.json';
import everydayTalk from './everyday-talk.json';
import groups from './groups.json';
import harassment from './harassment.json';
import identity from './identity.json';
import innocent from './innocent.json';
import ar from './languages/ar.json';
import de from './languages/de.json';
import es from './languages/es.json';
import fr from './languages/fr.json';
import hi from './languages/hi.json';
import it from './languages/it.json';
import ko from './languages/ko.json';
import nl from './languages/nl.json';
import pl from './languages/pl.json';
import pt from './languages/pt.json';
import ru from './languages/ru.json';
import tr from './languages/tr.json';
import zh from './languages/zh.json';
import { labelledText, parseLine } from './lines.js';
import menace from './menace.json';
import mentioned from './mentioned.json';
import names from './names.json';
import objections from './objections.json';
import spelling from './spelling.json';
import swearing from './swearing.json';
import technical from './technical.json';
import threats from './threats.json';

export * from './frames.js';

/** Each kind is a list of groups, whose lines share a frame or a word and differ in their labels. */
const KINDS: Record<string, string[][]> = {
  chat,
  technical,
  threats,
  mentioned,
  identity,
  swearing,
  harassment,
  names,
  'everyday-talk': everydayTalk,
  groups,
  innocent,
  menace,
  objections,
  spelling,
};

const OTHER_LANGUAGES: Record<string, string[][]> = { ar, de, es, fr, hi, it, ko, nl, pl, pt, ru, tr, zh };

/** The languages that have written texts, and so those that a detector with a multilingual encoder is trained for. */
export const LANGUAGES = ['en', ...Object.keys(OTHER_LANGUAGES)];

/** Every written text. Those of one `group`, such as `chat/12`, are near twins: keep them on one side of a split. */
export function writtenTexts(): (CorpusText & { group: string })[] {
  const paired = Object.entries({ ...KINDS, ...OTHER_LANGUAGES }).flatMap(([kind, groups]) =>
    groups.flatMap((lines, index) =>
      lines.map((line) => ({
        ...parseLine(line),
        ...(kind in OTHER_LANGUAGES && { language: kind }),
        group: `${kind}/${index}`,
      })),
    ),
  );
  const single = everyday.map(({ text, spans }, index) => {
    const typed = spans.map(({ start, end, label }) => ({ start, end, label }));
    const labels = typed.map(({ label }) => label);
    return { ...labelledText(text, labels, typed), group: `everyday/${index}` };
  });
  return [...paired, ...single];
}

/** Plain English that a pretrained transformer understands already, but the compact network must be shown. None is held out. */
export const basicTexts = (): CorpusText[] => basics.flat().map(parseLine);

/** A tenth of the groups of twins is for development. */
export const isHeldOut = (group: string): boolean => hashOf(group) % 10 === 0;
