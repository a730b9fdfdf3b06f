// Parses CommonMark with strikethrough, within limits that keep the time linear.
import type { LeafBlock, MarkdownParser } from '@lezer/markdown';
import { ToxspanError } from '../../../common/errors.js';
import { loadLezer } from './lezer.cjs';

export type Tree = ReturnType<MarkdownParser['parse']>;

/** Quotations, lists and their items, one inside another. */
const MAX_DEPTH = 100;
/** The parser may search the rest of a paragraph once for each mark in it. */
const MAX_MARKS = 2000;

const marksIn = (text: string): number => text.length - text.replace(/[*_~`[\]<]/g, '').length;

let limited: MarkdownParser | undefined;

function limitedParser(): MarkdownParser {
  const { parser, Strikethrough } = loadLezer();
  const marksSoFar = new WeakMap<LeafBlock, number>();
  const refuse = (what: string): never => {
    throw new ToxspanError(`the Markdown ${what}; check it as a plain text, or as HTML once it is rendered`);
  };
  return parser.configure([
    Strikethrough,
    {
      // It takes quadratic time on a row of spaces, and a line ends a passage either way.
      remove: ['HardBreak'],
      parseBlock: [
        {
          name: 'Limits',
          before: 'LinkReference',
          parse: ({ depth }) => depth > MAX_DEPTH + 1 && refuse(`is nested past the limit of ${MAX_DEPTH} levels`),
          // A paragraph that is too full goes on as a new one, so only a single line can be past the limit.
          endLeaf(_, line, leaf) {
            const marks = (marksSoFar.get(leaf) ?? marksIn(leaf.content)) + marksIn(line.text) + 1;
            marksSoFar.set(leaf, marks);
            return marks > MAX_MARKS;
          },
        },
      ],
      parseInline: [
        {
          name: 'Limits',
          before: 'Escape',
          parse: ({ offset, text }, _, at) =>
            at === offset && marksIn(text) > MAX_MARKS
              ? refuse(`has a line past the limit of ${MAX_MARKS} of the marks * _ ~ \` [ ] <`)
              : -1,
        },
      ],
    },
  ]);
}

/** O(markdown). Line ends must be line feeds. */
export function parseMarkdown(markdown: string): Tree {
  limited ??= limitedParser();
  try {
    return limited.parse(markdown);
  } catch (error) {
    // The parser's pattern for a tag runs out of stack on about a million attributes.
    throw error instanceof RangeError ? new ToxspanError('the Markdown has a tag with too many attributes') : error;
  }
}
