// Reads the docs: their pages, code blocks and links.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const BLOCK = /^```(\w+)(?: needs=(\w+))?\n(.*?)^```/gms;

export const pagesOf = (folder) =>
  ['README.md', ...readdirSync(join(folder, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
    name.endsWith('.md'),
  );

export const blocksOf = (path) =>
  [...readFileSync(path, 'utf8').matchAll(BLOCK)].map(([, language, needs, code]) => ({ language, needs, code }));

const proseOf = (path) => readFileSync(path, 'utf8').replace(BLOCK, '');

const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The page's links to a file or a heading that is not there. */
export function brokenLinks(folder, page) {
  const path = join(folder, page);
  const links = [...proseOf(path).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)];
  return links.flatMap(([link, file, anchor]) => {
    const target = file ? join(dirname(path), file) : path;
    // The build writes the reference, so a fresh clone has none.
    if (/^(\.\.\/)?reference\//.test(file) && !existsSync(join(folder, 'reference'))) return [];
    return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
  });
}
