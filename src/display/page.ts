// What the pages that a command writes have in common. Each holds its script and style, and may load or send nothing.
import { createHash } from 'node:crypto';
import { counted } from './format.js';
import { html, Markup } from './markup.js';

const allow = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** All that comes before the body's content, and all that comes after it. */
export function pageFrame(title: string, script: string, style: string): [string, string] {
  const head = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body>
`;
  return [head.source, `<script>${script}</script>\n</body>\n</html>\n`];
}

/** The rows that --skip-invalid left out. */
export interface Skipped {
  count: number;
  /** Why, with each row's file and line. Of very many, only the first. */
  messages: readonly string[];
}

/** So few are listed at once. */
const FEW = 5;

export function skippedNotice({ count, messages }: Skipped = { count: 0, messages: [] }): Markup | false {
  const more =
    count > messages.length &&
    html`<li>The command’s warnings name the other ${counted(count - messages.length, 'row')}.</li>`;
  return (
    count > 0 &&
    html`<details class="notice" id="skipped"${count <= FEW && ' open'}><summary>${counted(count, 'row')} skipped as invalid, and not on this page</summary>
<ul>${messages.map((message) => html`<li>${message}</li>`)}${more}</ul></details>\n`
  );
}
