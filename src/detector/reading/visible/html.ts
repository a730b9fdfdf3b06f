// Reads HTML as a browser shows it. Only the tokenizer runs and no tree is built, so any depth takes linear time.
import { QuoteType, Tokenizer } from 'htmlparser2';
import { Page } from './page.js';
import type { View } from './view.js';

const names = (list: string): Set<string> => new Set(list.split(' '));

/** A browser drops these tags outside a table. */
const TABLE_PARTS = 'caption tbody td tfoot th thead tr';
const IN_TABLES = names(TABLE_PARTS);
/** Elements that part the text on their two sides. Any other, known or not, is inline. */
const BLOCKS = names(
  `address article aside blockquote br button center dd details dialog dir div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup option p plaintext pre search section select summary table textarea title ul xmp ${TABLE_PARTS}`,
);
/** In these, a style or a title is an element like any other, and may hold tags. */
const FOREIGN = names('svg math');
/** Attributes that need no value. Any other bare word in a tag is someone's text. */
const SWITCHES = names('open hidden controls autoplay loop muted checked selected disabled required reversed download');
const EQUALS = /\s*=\s*["']?/y;

/** Returns a function that adds a stretch of HTML to the page, given its text and its offset in the source. */
export function htmlReader(page: Page): (html: string, offset: number) => void {
  const open = new Map<string, number>();
  const isOpen = (name: string): boolean => (open.get(name) ?? 0) > 0;
  const meet = (name: string, closes: boolean): void => {
    page.hidden = !closes && (name === 'script' || name === 'style');
    if (!BLOCKS.has(name) && !FOREIGN.has(name)) return;
    // A tag that a browser drops parts no word.
    if (closes ? !isOpen(name) && name !== 'p' && name !== 'br' : IN_TABLES.has(name) && !isOpen('table')) return;
    if (name !== 'hr') open.set(name, Math.max(0, (open.get(name) ?? 0) + (closes ? -1 : 1)));
    if (name === 'br') page.endLine();
    else if (BLOCKS.has(name)) page.endParagraph();
  };

  return (html, offset) => {
    const nameAt = (start: number, end: number): string => html.slice(start, end).toLowerCase();
    let [attribute, nameEnd] = ['', 0];
    /** The end of the last text or whole tag. What is left after it is a tag that is never closed. */
    let done = 0;
    const skip = (): void => {};
    const hide = (start: number, end: number): void => {
      page.skip({ start: offset + start, end: offset + end });
      done = end;
    };
    const endTag = (end: number): void => {
      done = html.indexOf('>', end) + 1 || done;
    };
    const tokenizer = new Tokenizer(
      { decodeEntities: false },
      {
        ontext(start, end) {
          // The rest of a tag that is never closed comes with the start -1.
          if (start < 0) return;
          page.add({ start: offset + start, end: offset + end }, 'html');
          done = end;
        },
        onopentagname: (start, end) => meet(nameAt(start, end), false),
        onclosetag(start, end) {
          meet(nameAt(start, end), true);
          endTag(end);
        },
        onattribname(start, end) {
          [attribute, nameEnd] = [nameAt(start, end), end];
        },
        onattribend(quote, end) {
          if (quote === QuoteType.NoValue && !SWITCHES.has(attribute))
            page.skip({ start: offset + nameEnd - attribute.length, end: offset + nameEnd });
          EQUALS.lastIndex = nameEnd;
          if (quote === QuoteType.NoValue || page.hidden || !EQUALS.test(html)) return;
          const bare = quote === QuoteType.Unquoted;
          const value = { start: offset + EQUALS.lastIndex, end: offset + end - (bare ? 0 : 1) };
          const syntax = bare ? 'unquoted' : 'html';
          if (attribute === 'alt' || attribute === 'title') page.aside(() => page.add(value, syntax));
          else if (attribute === 'href' || attribute === 'src') page.addAddress(value, syntax);
        },
        isInForeignContext: () => isOpen('svg') || isOpen('math'),
        onattribdata: skip,
        onattribentity: skip,
        oncdata: hide,
        oncomment: hide,
        ondeclaration: hide,
        onend: skip,
        onopentagend: endTag,
        onprocessinginstruction: hide,
        onselfclosingtag: endTag,
        ontextentity: skip,
      },
    );
    // The tokenizer would hide all up to "]]>", where a browser hides only up to the first ">".
    tokenizer.write(html.replaceAll('<![CDATA[', '<![cdata['));
    tokenizer.end();
    hide(done, html.length);
  };
}

/** O(html). */
export function htmlView(html: string): View {
  const page = new Page(html);
  htmlReader(page)(html, 0);
  return page.view();
}
