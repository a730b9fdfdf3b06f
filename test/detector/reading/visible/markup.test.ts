import { encodeHTML } from 'entities';
import escapeHtml from 'escape-html';
import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfmStrikethrough, gfmStrikethroughHtml } from 'micromark-extension-gfm-strikethrough';
import { parseFragment } from 'parse5';
import { analyze, censor, detect, highlight, OptionError, segments, ToxspanError } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { htmlView } from '../../../../src/detector/reading/visible/html.js';
import { markdownView } from '../../../../src/detector/reading/visible/markdown.js';

/** At this threshold and these levels only the list marks, so the result does not depend on the weights. */
const policy = { toxicity: 1, insult: 1, profanity: 1, threat: 1, identityAttack: 1 };
const listed = (markup, more = {}) => ({ markup, block: ['idiot', 'stupid'], threshold: 1, policy, ...more });
const marked = (text, options) => detect(text, options).map(({ start, end }) => text.slice(start, end));

const render = (markdown) =>
  micromark(markdown, {
    allowDangerousHtml: true,
    extensions: [gfmStrikethrough()],
    htmlExtensions: [gfmStrikethroughHtml()],
  });
const shape = ({ tagName, attrs = [], childNodes }) => [
  tagName,
  attrs.map(({ name }) => name),
  childNodes.filter((child) => child.tagName).map(shape),
];
const elements = (html) => shape(parseFragment(html));
const textOf = ({ nodeName, value, childNodes = [] }) =>
  nodeName === '#text' ? value : /^(script|style)$/.test(nodeName) ? '' : childNodes.map(textOf).join('');
const letters = (text) => text.replace(/\s/g, '');
const joinedFrom = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' }).map((all) => all.join(''));

test('the model finds a word that markup parts, and the offsets are those of the source', () => {
  const ranges = (text, markup) => detect(text, { markup }).map(({ start, end }) => [start, end]);
  expect(ranges('you <b>id</b>iot', 'html')).toEqual([[7, 16]]);
  expect(ranges('you &#105;diot', 'html')).toEqual([[4, 14]]);
  expect(ranges('you id**io**t', 'markdown')).toEqual([[4, 13]]);
  expect(ranges('[you idiot](https://example.com/a)', 'markdown')).toEqual([[5, 10]]);
  expect(censor('you <b>id</b>iot', { markup: 'html' })).toBe('you <b>**</b>***');
});

test.each([
  ['🙂 &#x69;&#100iot &amp;', ['&#x69;&#100iot']],
  ['you&nbspidiot, stupid&nbsp;idiot', ['idiot', 'stupid&nbsp;idiot']],
  ['i&shy;d<wbr>i<!-- x -->o<x-y>t', ['i&shy;d<wbr>i<!-- x -->o<x-y>t']],
  ['<P>i</P><p>diot</p>i<br/><br/>diot<table><tr><td>i<td>diot', []],
  ['id</div>i<td>ot', ['id</div>i<td>ot']],
  ['<img ALT = "an &#105;diot" src=x><a title=stupid href=/idiot class="idiot">', ['&#105;diot', 'stupid']],
  ['id<b title="stupid">iot', ['id<b title="stupid">iot']],
  ['<script>idiot</script><STYLE>idiot</STYLE><!-- idiot -->stupid', ['stupid']],
  ['<pre><code>idiot</code></pre><blockquote>stupid', ['idiot', 'stupid']],
  ['<![CDATA[> idiot ]]><!-->stupid', ['idiot', 'stupid']],
  ['<svg><style></svg>idiot', ['idiot']],
  ['&amp;#105;diot, idiot</b x', ['idiot']],
])('HTML %j', (text, words) => {
  expect(marked(text, listed('html'))).toEqual(words);
});

test.each([
  ['id~~io~~t, i`dio`t, id<b>io</b>t', ['id~~io~~t', 'i`dio`t', 'id<b>io</b>t']],
  ['\ufeff# &#105;diot #\r\n\r\n> - stupid\r', ['&#105;diot', 'stupid']],
  ['```stupid\nidiot &#105;diot\n```\n\n    stupid', ['idiot', 'stupid']],
  ['![an idiot](/stupid.png "stupid") [id](/a)iot', ['idiot', 'stupid', 'id](/a)iot']],
  ['[a][idiot] [b][stupid]\n\n[Idiot]: /stupid', ['stupid']],
  ['[a](so idiot) <idiot:x>', ['idiot', 'idiot']],
  ['[^1]: idiot', ['idiot']],
  ['> <img\n> alt="idiot">\n\na <script>stupid</script> <!-- stupid -->', ['idiot']],
  ['a <script>\n\nidiot', ['idiot']],
])('Markdown %j', (text, words) => {
  expect(marked(text, listed('markdown'))).toEqual(words);
});

const HTML = [
  ...'idiot|id|iot|stupid| | |<|>|&|&amp;|&#105;diot|&lt|;|"|<b>|</b>|<p>|</p>|<br>|<!--|-->|</|<![CDATA[|<script>|</script>'.split(
    '|',
  ),
  ...['<textarea>', '</textarea>', '<img alt="stupid idiot">', "<i title='idiot'>", '<img alt=idiot id=x>'],
];
const REPLACEMENTS = [
  {},
  { mask: '<' },
  { mask: 'b' },
  { mask: '' },
  { mask: '`' },
  { replace: '' },
  { replace: '<i x="\'> *[a]' },
];

test('the text of HTML is that of a conforming parser', () => {
  fc.assert(
    fc.property(joinedFrom(HTML.filter((piece) => !/alt|title/.test(piece))), (html) => {
      // A browser lets such a script go on past its first end tag, and so shows less than is read.
      fc.pre(!/<script>.*<!--.*<script>/.test(html));
      expect(letters(htmlView(`${html} `).text)).toBe(letters(textOf(parseFragment(`${html} `))));
    }),
    { numRuns: 500 },
  );
});

test('the text of Markdown is that of a conforming renderer', () => {
  const pieces = 'a|b| | |\n|\n\n|*|**|_|~~|`|\\*|&amp;|&#105;|&no;|[a](/u)|[a] |\n> |\n- |\n# |\n```\n|<b>|</b>'.split(
    '|',
  );
  fc.assert(
    fc.property(joinedFrom(pieces), (markdown) => {
      // Parsers differ on unmatched marks and empty list items.
      const words = (text) => text.replace(/[\s*_~-]/g, '');
      expect(words(markdownView(markdown).text)).toBe(words(textOf(parseFragment(render(markdown)))));
    }),
    { numRuns: 300 },
  );
});

test('escaping or wrapping a plain text as HTML changes neither the verdict nor the words marked', () => {
  const plain = joinedFrom(
    'you |are |idiot|stupid |id!ot|thanks|, |.| |\n|<b>|&amp;|"|é|🙂|a.com/x |@bo |*|el la que '.split('|'),
  );
  const wraps = [
    escapeHtml,
    encodeHTML,
    (text) => `<div><p class="idiot">${escapeHtml(text)}</p></div>`,
    (text) => Array.from(text, (character) => `<i>&#${character.codePointAt(0)};</i>`).join(''),
  ];
  const seen = (text, markup?) => {
    const { flagged, attributes, spans, unscored } = analyze(text, { markup });
    const shown = ({ start, end, ...rest }) => [
      markup ? textOf(parseFragment(text.slice(start, end))) : text.slice(start, end),
      rest,
    ];
    return [flagged, attributes, spans.map(shown), unscored.map(shown)];
  };
  fc.assert(
    fc.property(plain, (text) => {
      for (const wrap of wraps) expect(seen(wrap(text), 'html')).toEqual(seen(text));
    }),
  );
});

test('censored HTML parses to the same elements', () => {
  fc.assert(
    fc.property(joinedFrom(HTML), fc.constantFrom(...REPLACEMENTS), (html, how) => {
      expect(elements(censor(html, listed('html', how)))).toEqual(elements(html));
    }),
    { numRuns: 1000 },
  );
});

test('censored Markdown renders to the same elements, and without the words', () => {
  const inline =
    'idiot|id**io**t|**id**iot|_stupid idiot_|*so idiot*|~~idiot~~|`idiot`|[idiot](/u "idiot")|![idiot](/u)|<b>idiot</b>|\\idiot|so';
  const line = fc
    .array(fc.constantFrom(...inline.split('|')), { minLength: 1, maxLength: 3 })
    .map((all) => all.join(', '));
  const block = fc
    .tuple(fc.constantFrom('%', '# %', '> %', '- %', '```\n%\n```', 'so\n%'), line)
    .map(([frame, text]) => frame.replace('%', text));
  fc.assert(
    fc.property(block, fc.constantFrom(...REPLACEMENTS), (markdown, how) => {
      const censored = render(censor(`${markdown}\n\nend`, listed('markdown', how)));
      expect(elements(censored)).toEqual(elements(render(`${markdown}\n\nend`)));
      if (!markdown.startsWith('```')) expect(textOf(parseFragment(censored))).not.toContain('idiot');
    }),
    { numRuns: 300 },
  );
});

test('what stands for a span is text, and a function is given the visible word', () => {
  const replace = (found, { start }) => `<${found} ${start}>`;
  expect(censor('a <b>id</b>iot', listed('html', { replace }))).toBe('a <b>&lt;idiot 5&gt;</b>');
  expect(censor('i&#769;d<b title="stupid">iot', listed('html'))).toBe('**<b title="******">***');
  expect(censor('**idiot**', listed('markdown'))).toBe('**\\*\\*\\*\\*\\***');
});

test('highlight and segments keep the source, as text', () => {
  const html = '<img src=x onerror=go()><b>id</b>iot<script>go()</script>';
  const shown = parseFragment(highlight(html, listed('html')));
  expect(shape(shown)[2]).toEqual([['mark', ['data-label', 'data-score'], []]]);
  expect(textOf(shown)).toBe(html);
  expect(segments(html, listed('html'))[1].text).toBe('id</b>iot');
});

test('ignore, the lists, the policy and unscored work through markup', () => {
  const html = '<q title="idiot">an <b>idiot</b></q> stupid <a href="HTTPS://spam.example.com/x?a&amp;b">see</a>';
  const ignore = [{ start: 0, end: html.indexOf(' stupid') }];
  expect(marked(html, listed('html', { ignore }))).toEqual(['stupid']);
  const { unscored } = analyze(html, listed('html', { ignore }));
  expect(unscored.map(({ start, end, reason }) => [html.slice(start, end), reason])).toEqual([
    ['idiot', 'ignored'],
    ['an <b>idiot', 'ignored'],
    ['HTTPS://spam.example.com/x?a&amp;b', 'link'],
  ]);
  const block = ['spam.example.com'];
  expect(censor(html, listed('html', { block }))).toMatch(/href="\*+">see/);
  expect(marked('[see](http://spam.example.com)', listed('markdown', { block }))).toEqual(['http://spam.example.com']);
  expect(marked('village <i>idiot</i>', listed('html', { allow: ['village idiot'] }))).toEqual([]);
  expect(marked('you <b>id</b>iot', { markup: 'html', policy: { insult: false, toxicity: false } })).toEqual([]);
});

test('HTML of any depth is read, and Markdown past its limits is refused', () => {
  for (const start of ['<div>', '<b>', '</p>', '<a b="c" ', '&'])
    expect(marked(`${start.repeat(30_000)}> idiot`, listed('html'))).toEqual(['idiot']);
  for (const start of [
    '> '.repeat(100),
    '- '.repeat(50),
    `${'*'.repeat(1999)}a `,
    '[a *b\n'.repeat(5000),
    ' a'.padEnd(100_000),
  ])
    expect(marked(`${start}idiot`, listed('markdown'))).toEqual(['idiot']);
  expect(marked(`${'*'.repeat(1000)}idiot${'*'.repeat(1000)}`, listed('markdown'))).toEqual(['idiot']);
  for (const start of ['>', '- ', '[', '*a', '<a ', '# ['])
    expect(() => detect(`${start.repeat(100_000)}a`, { markup: 'markdown' })).toThrow(
      /^detect: the Markdown .* limit of/,
    );
  expect(() => detect(`${'>'.repeat(101)}a`, { markup: 'markdown' })).toThrow(ToxspanError);
  expect(() => detect('a', { markup: 'bbcode' })).toThrow(OptionError);
  expect(() => detect('a', { markup: 'html', username: true })).toThrow(OptionError);
});
