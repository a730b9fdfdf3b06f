// A detector's judgement of a whole text, and how it reads in a terminal and on a page.

export interface Verdict {
  flagged: boolean;
  attributes: Readonly<Record<string, number>>;
}

/** These say how bad a text is, and not in what way. */
const GENERAL = ['toxicity', 'severeToxicity'];

/** @example attributeName('identityAttack') // 'identity attack' */
export const attributeName = (key: string): string => key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

const strongestFirst = ({ attributes }: Verdict, keys: string[]): string[] =>
  keys.sort((a, b) => attributes[b] - attributes[a]);

const strongestSpecific = (verdict: Verdict): string =>
  strongestFirst(
    verdict,
    Object.keys(verdict.attributes).filter((key) => !GENERAL.includes(key)),
  )[0];

/** Whether the text is flagged for something that its spans do not show: it has none, or none of the likely kind. */
export function addsToSpans(verdict: Verdict, spans: readonly { label?: string }[]): boolean {
  if (!verdict.flagged || spans.length === 0) return verdict.flagged;
  const specific = strongestSpecific(verdict);
  return verdict.attributes[specific] >= 0.5 && !spans.some(({ label }) => label === attributeName(specific));
}

/** Reads like `flagged: identity attack 0.91, toxicity 0.88`: the strongest specific attribute, and the catch-all. */
export function describeVerdict(verdict: Verdict): string {
  const { flagged, attributes } = verdict;
  if (!flagged) return 'not flagged';
  const reasons = strongestFirst(
    verdict,
    [strongestSpecific(verdict), 'toxicity'].filter((key) => key in attributes),
  );
  return `flagged: ${reasons.map((key) => `${attributeName(key)} ${attributes[key].toFixed(2)}`).join(', ')}`;
}
