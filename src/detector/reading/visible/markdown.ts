// Reads Markdown as it is shown once it is rendered.
import { htmlReader } from './html.js';
import { parseMarkdown, type Tree } from './markdown-parser.js';
import { Page } from './page.js';
import type { Syntax, View } from './view.js';

type Node = Tree['topNode'];

/** Nodes that show nothing. */
const MARKS = /^(?:(?:Header|Quote|List|Emphasis|Strikethrough|Code|Link)Mark|CodeInfo|LinkLabel|HorizontalRule)$/;
const HTML = /^(?:HTMLBlock|HTMLTag|(?:Comment|ProcessingInstruction)(?:Block)?)$/;
const SYNTAX_IN: Record<string, Syntax | undefined> = {
  Emphasis: 'enclosed',
  StrongEmphasis: 'enclosed',
  Strikethrough: 'enclosed',
  InlineCode: 'code',
  FencedCode: 'code',
  CodeBlock: 'code',
};

function* childrenOf(node: Node): Generator<Node> {
  for (let child = node.firstChild; child; child = child.nextSibling) yield child;
}

/** O(markdown). */
export function markdownView(source: string): View {
  // Of the same length, so that offsets hold.
  const markdown = source.replace(/^\ufeff|\r(?=\n)/g, ' ').replaceAll('\r', '\n');
  const tree = parseMarkdown(markdown);
  const page = new Page(source);
  const readHtml = htmlReader(page);
  const labelAt = (from: number, to: number): string =>
    markdown.slice(from, to).trim().replace(/\s+/g, ' ').toLowerCase();

  const defined = new Set<string>();
  tree.iterate({
    enter({ name, node, type }) {
      const label = name === 'LinkReference' && node.firstChild;
      if (label) defined.add(labelAt(label.from + 1, label.to - 1));
      return type.isTop || type.is('Block');
    },
  });

  /** The parser takes any brackets for a link. Without an address or a definition, they are shown as they stand. */
  const isLink = (node: Node): boolean => {
    const [open, close, parenthesis] = node.getChildren('LinkMark');
    const label = node.getChild('LinkLabel');
    const [from, to] = label && label.to - label.from > 2 ? [label.from + 1, label.to - 1] : [open.to, close.from];
    return parenthesis !== undefined || (to - from < 1000 && defined.has(labelAt(from, to)));
  };

  const addHtml = (node: Node): void => {
    let html = '';
    for (const { from, to } of node.getChildren('QuoteMark'))
      html += markdown.slice(node.from + html.length, from) + ' '.repeat(to - from);
    readHtml(html + markdown.slice(node.from + html.length, node.to), node.from);
  };

  /** Adds the node's children, and the text between them. */
  const addContent = (node: Node, syntax: Syntax, link = false): void => {
    let at = node.from;
    let shown = node.name !== 'LinkReference';
    for (const child of childrenOf(node)) {
      const { name, from, to } = child;
      // `Page` decodes these itself, and the brackets of what is no link are text.
      if (name === 'Escape' || name === 'Entity' || (!link && /^Link(?:Mark|Label)$/.test(name))) continue;
      if (shown) page.add({ start: at, end: from }, syntax);
      at = to;
      if (name === 'LinkMark' && markdown[from] === ']') shown = false;
      if (name === 'URL' && node.name !== 'Autolink') page.addAddress({ start: from, end: to }, 'address');
      else if (name === 'LinkTitle') page.aside(() => page.add({ start: from + 1, end: to - 1 }, 'enclosed'));
      else if (!MARKS.test(name)) addNode(child, SYNTAX_IN[name] ?? syntax);
    }
    if (shown) page.add({ start: at, end: node.to }, syntax);
  };

  const addNode = (node: Node, syntax: Syntax): void => {
    const { name, from, to } = node;
    const link = name === 'Link' || name === 'Image' ? isLink(node) : name === 'Autolink' || name === 'LinkReference';
    if (HTML.test(name)) addHtml(node);
    // Many sites show "[^1]: word" as a footnote.
    else if (name === 'LinkReference' && markdown[from + 1] === '^') page.add({ start: from, end: to }, syntax);
    else if (name === 'Image' && link) page.aside(() => addContent(node, syntax, true));
    else addContent(node, syntax, link);
    if (!node.type.is('Block')) return;
    page.hidden = false;
    page.endParagraph();
  };

  addContent(tree.topNode, 'markdown');
  return page.view();
}
