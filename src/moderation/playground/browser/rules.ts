// The controls for a site's own rules: a policy, and the two lists.
import { ToxspanError } from '../../../common/errors.js';
import { ATTRIBUTES } from '../../../detector/attributes.js';
import type { DetectOptions } from '../../../detector/options.js';
import { byId, element, fill } from '../../../display/browser/dom.js';
import { attributeName } from '../../../display/verdict.js';
import { entriesOf } from '../../list-lines.js';

type Rules = Pick<DetectOptions, 'policy' | 'allow' | 'block'>;

const LEVELS = Array.from({ length: 19 }, (_, i) => (i + 1) / 20);

/** Each choice's value is its JSON in a policy. Like every control here, it starts anew when the page does. */
function levelChooser(): HTMLSelectElement {
  const chooser = element('select', {}, [
    new Option('Default', ''),
    new Option('Let it pass', 'false'),
    ...LEVELS.map((level) => new Option(`Flag from ${level.toFixed(2)}`, `${level}`)),
  ]);
  chooser.autocomplete = 'off';
  return chooser;
}

/** A list is read as its file would be. A fault is returned as a string, and also stands beside the field. */
function listIn(id: 'allow' | 'block'): Rules['allow'] | string {
  const [field, notice] = [byId<HTMLTextAreaElement>(id), byId(`${id}-note`)];
  let fault = '';
  try {
    const entries = entriesOf(field.value.split('\n').map((text, i) => ({ text, place: `${id}, line ${i + 1}` })));
    return entries.length > 0 ? entries : undefined;
  } catch (error) {
    if (!(error instanceof ToxspanError)) throw error;
    fault = error.message;
    return fault;
  } finally {
    field.ariaInvalid = `${fault !== ''}`;
    notice.textContent = fault;
    notice.hidden = fault === '';
    if (fault && field === document.activeElement) notice.scrollIntoView({ block: 'nearest' });
  }
}

/** Returns a function that gives the rules as they stand, or what is wrong with them. */
export function addRules(onChange: () => void): () => Rules | string {
  const choosers = ATTRIBUTES.map((name) => [name, levelChooser()] as const);
  fill(
    byId('policy'),
    choosers.map(([name, chooser]) => element('label', {}, [attributeName(name), chooser])),
  );
  byId('rules').addEventListener('input', onChange);
  return () => {
    const levels = choosers.flatMap(([name, { value }]) => (value ? [[name, JSON.parse(value)]] : []));
    const policy = levels.length > 0 ? Object.fromEntries(levels) : undefined;
    const [allow, block] = [listIn('allow'), listIn('block')];
    return typeof allow === 'string' ? allow : typeof block === 'string' ? block : { policy, allow, block };
  };
}
