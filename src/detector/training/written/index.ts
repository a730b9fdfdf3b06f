// Training text of kinds that the public sets lack. All of it is model-written and model-labelled, and it is offensive.
import type { CorpusText } from '../corpus/types.js';
import chat from './chat.json';
import everyday from './everyday.json';
import everydayTalk from './everyday-talk.json';
import harassment from './harassment.json';
import identity from './identity.json';
import { labelledText, parseLine } from './lines.js';
import mentioned from './mentioned.json';
import names from './names.json';
import swearing from './swearing.json';
import technical from './technical.json';
import threats from './threats.json';

export { GROUP_FRAMES, GROUPS, NAME_FRAMES, OATHS, PERSON_FRAMES, SLOT, TRADES } from './frames.js';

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
};

/** Every written text. Those of one `group`, such as `chat/12`, are near twins: keep them on one side of a split. */
export function writtenTexts(): (CorpusText & { group: string })[] {
  const paired = Object.entries(KINDS).flatMap(([kind, groups]) =>
    groups.flatMap((lines, index) => lines.map((line) => ({ ...parseLine(line), group: `${kind}/${index}` }))),
  );
  const single = everyday.map(({ text, spans }, index) => {
    const typed = spans.map(({ start, end, label }) => ({ start, end, label }));
    const labels = typed.map(({ label }) => label);
    return { ...labelledText(text, labels, typed), group: `everyday/${index}` };
  });
  return [...paired, ...single];
}
