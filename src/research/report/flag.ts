// A detector's judgement of a whole text, and how it reads in a terminal and on a page.

export interface Verdict {
  flagged: boolean;
  attributes: Readonly<Record<string, number>>;
}

/** These say how bad a text is, and not in what way. */
const GENERAL = ['toxicity', 'severeToxicity'];

/** @example attributeName('identityAttack') // 'identity attack' */
export const attributeName = (key: string): string => key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** Reads like `flagged: identity attack 0.91, toxicity 0.88`: the strongest specific attribute, and the catch-all. */
export function describeVerdict({ flagged, attributes }: Verdict): string {
  if (!flagged) return 'not flagged';
  const strongestFirst = (keys: string[]): string[] => keys.sort((a, b) => attributes[b] - attributes[a]);
  const [specific] = strongestFirst(Object.keys(attributes).filter((key) => !GENERAL.includes(key)));
  const reasons = strongestFirst([specific, 'toxicity'].filter((key) => key in attributes));
  return `flagged: ${reasons.map((key) => `${attributeName(key)} ${attributes[key].toFixed(2)}`).join(', ')}`;
}
