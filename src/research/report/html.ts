// A self-contained page of highlighted texts. It runs no script and loads nothing.
import escapeHtml from 'escape-html';
import { describeFinding, toSegments } from '../../spans/segments.js';
import type { Span } from '../../spans/types.js';
import { neutralise } from './neutralise.js';

const HEAD = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toxspan: marked spans</title>
<style>
:root { color-scheme: light dark; font: 1rem/1.6 system-ui, sans-serif }
body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
li { padding: 0.5rem 0; border-top: 1px solid #8884; white-space: pre-wrap; overflow-wrap: anywhere }
li::marker { color: GrayText }
mark { padding: 0 0.15em; border-bottom: 2px solid #b3261e; background: #ffd9d4; color: #410e0b }
mark::after { content: attr(title); margin-left: 0.3em; font-size: 0.75em }
</style>
</head>
<body>
<h1>Marked spans</h1>
<ol start="0">
`;

const safe = (text: string): string => escapeHtml(neutralise(text));

function renderText(text: string, spans: readonly Span[]): string {
  const pieces = toSegments(text, spans).map((segment) => {
    if (segment.spans.length === 0) return safe(segment.text);
    return `<mark title="${safe(segment.spans.map(describeFinding).join(', '))}">${safe(segment.text)}</mark>`;
  });
  return pieces.join('');
}

/** The page in pieces, a post at a time. Posts are numbered from 0, like submission lines, unless they have an `index`. */
export async function* renderPage(
  posts: AsyncIterable<{ text: string; spans: Span[]; index?: number }>,
): AsyncGenerator<string> {
  // The head waits for the first post, so that input which cannot be read gives no output at all.
  let head = HEAD;
  let next = 0;
  for await (const { text, spans, index = next } of posts) {
    yield `${head}<li${index === next ? '' : ` value="${index}"`} dir="auto">${renderText(text, spans)}</li>\n`;
    next = index + 1;
    head = '';
  }
  yield `${head}</ol>\n</body>\n</html>\n`;
}
