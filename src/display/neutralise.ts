// Makes other people's text safe to print.

/** Control characters, which start every escape sequence, and the marks that reverse the text after them. */
const CONTROL = /\r\n|(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out each character that a terminal would obey, as JSON does: `\u001b`. Tabs and line ends stay. */
export function neutralise(text: string): string {
  return text.replace(CONTROL, (found) =>
    found === '\r\n' ? '\n' : `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export const oneLine = (text: string): string => neutralise(text).replace(/\s+/g, ' ');
