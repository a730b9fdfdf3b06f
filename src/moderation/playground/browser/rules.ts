// The controls for a site's own rules: a policy, and the two lists.
import { ATTRIBUTES } from '../../../detector/attributes.js';
import type { DetectOptions } from '../../../detector/options.js';
import { byId, element, fill } from '../../../display/browser/dom.js';
import { attributeName } from '../../../display/flag.js';
import { entriesOf } from '../../list-lines.js';

type Rules = Pick<DetectOptions, 'policy' | 'allow' | 'block'>;

const LEVELS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20);

/** Each choice's value is its JSON in a policy. */
const levelChooser = (): HTMLSelectElement =>
  element('select', {}, [
    new Option('Default', ''),
    new Option('Let it pass', 'false'),
    ...LEVELS.map((level) => new Option(`Flag from ${level.toFixed(2)}`, `${level}`)),
  ]);

function listIn(id: 'allow' | 'block'): Rules['allow'] {
  const lines = byId<HTMLTextAreaElement>(id).value.split('\n');
  const entries = entriesOf(lines.map((text, i) => ({ text, place: `${id}, line ${i + 1}` })));
  return entries.length > 0 ? entries : undefined;
}

/** Returns a function that gives the rules as they stand. It throws a `ToxspanError` for a bad line. */
export function addRules(onChange: () => void): () => Rules {
  const choosers = ATTRIBUTES.map((name) => [name, levelChooser()] as const);
  fill(
    byId('policy'),
    choosers.map(([name, chooser]) => element('label', {}, [attributeName(name), chooser])),
  );
  byId('rules').addEventListener('input', onChange);
  return () => {
    const levels = choosers.flatMap(([name, { value }]) => (value ? [[name, JSON.parse(value)]] : []));
    const policy = levels.length > 0 ? Object.fromEntries(levels) : undefined;
    return { policy, allow: listIn('allow'), block: listIn('block') };
  };
}
