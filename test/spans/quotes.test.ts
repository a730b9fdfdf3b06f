// Placing quotations and tagged copies: the search against brute force, and then what a model does to its quotations.
import fc from 'fast-check';
import { alignQuotes, alignTagged } from 'toxspan';
import { describe, expect, test } from 'vitest';
import { SuffixArray } from '../../src/spans/quotes/suffix-array.js';

/** The text with each span in brackets. */
function shown(text, { spans }) {
  const marks = spans.flatMap(({ start, end }) => [
    [start, '['],
    [end, ']'],
  ]);
  marks.sort((a, b) => b[0] - a[0] || (a[1] < b[1] ? -1 : 1));
  return marks.reduce((all, [at, mark]) => all.slice(0, at) + mark + all.slice(at), text);
}
const bare = (marked) => marked.replace(/[[\]]/g, '');
const word = (letters, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength });

test('the suffix array finds what a scan finds', () => {
  const codes = (text) => Int32Array.from(text, (letter: string) => letter.codePointAt(0));
  const texts = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'abc'), maxLength: 200, size: 'max' }),
    fc.tuple(word('ab', 1, 5), fc.nat(30), word('abc', 0, 3)).map(([unit, times, end]) => unit.repeat(times) + end),
  );
  const holds = (text) => {
    const index = new SuffixArray(codes(text));
    const sorted = [...text].map((_, at) => at).sort((a, b) => (text.slice(a) < text.slice(b) ? -1 : 1));
    expect(sorted.map((_, low) => index.first({ low, high: low + 1, depth: 0 }))).toEqual(sorted);
    for (const sought of ['a', 'ab', 'bab', 'cc', 'd']) {
      const found = index.follow(index.all, codes(sought));
      const expected = [...text].flatMap((_, at) => (text.startsWith(sought, at) ? [at] : []));
      expect(found ? [...index.positions(found)] : []).toEqual(expected);
    }
  };
  fc.assert(fc.property(texts, holds), { numRuns: 300 });
});

describe('alignQuotes', () => {
  test('finds a word exactly when it is at most one typo away', () => {
    const typos = (text) =>
      [...`${text} `].flatMap((_, at) => {
        const [left, right] = [text.slice(0, at), text.slice(at)];
        const swapped = left + right.slice(1, 2) + right.slice(0, 1) + right.slice(2);
        return [
          left + right.slice(1),
          swapped,
          ...[...'abc'].flatMap((x) => [left + x + right, left + x + right.slice(1)]),
        ];
      });
    const holds = (words, quote) => {
      const text = words.join(' ');
      const near = words.filter((each) => Math.max(each.length, quote.length) >= 5 && typos(each).includes(quote));
      const [span] = alignQuotes(text, [quote]).spans;
      if (words.includes(quote)) expect(span.match).toBe('exact');
      // Otherwise it may be several words without their spaces.
      else if (span?.match === 'normalized') expect(text.slice(span.start, span.end).replaceAll(' ', '')).toBe(quote);
      else if (span && text.slice(span.start, span.end).includes(' '))
        expect(typos(quote)).toContain(text.slice(span.start, span.end).replace(' ', ''));
      else if (span) expect(near).toContain(text.slice(span.start, span.end));
      else expect(near).toEqual([]);
    };
    fc.assert(fc.property(fc.array(word('abc', 3, 7), { minLength: 8 }), word('abc', 3, 7), holds), { numRuns: 1000 });
  });

  const picked = fc.array(fc.tuple(word('ab', 1, 2), fc.boolean()), { maxLength: 25, size: 'max' });

  test('quotations in order take the first places that keep the order', () => {
    const holds = (words) => {
      const text = words.map(([each]) => each).join(', ');
      const quotes = words.filter(([, chosen]) => chosen).map(([each]) => each);
      const scan = text.matchAll(/\w+/g);
      const expected = quotes.map((quote) => {
        for (;;) {
          const { value } = scan.next();
          if (value[0] === quote) return value.index;
        }
      });
      expect(alignQuotes(text, quotes).spans.map(({ start }) => start)).toEqual(expected);
    };
    fc.assert(fc.property(picked, holds));
  });

  test('in any order, each occurrence serves one quotation, and only the surplus is unmatched', () => {
    const holds = (words, quotes) => {
      const { spans, unmatched } = alignQuotes(words.join(', '), quotes);
      const count = (list, wanted) => list.filter((each) => each === wanted).length;
      const placed = [...new Set(quotes)].reduce((n, each) => n + Math.min(count(quotes, each), count(words, each)), 0);
      expect([new Set(spans.map(({ start }) => start)).size, unmatched.length]).toEqual([
        placed,
        quotes.length - placed,
      ]);
    };
    fc.assert(fc.property(fc.array(word('ab', 1, 2)), fc.array(word('ab', 1, 2)), holds));
  });

  test('spans are whole characters, and exact ones are their quotations', () => {
    const text = word([...'aB -"\n1.ßﬁ™中が한🙂', '\u0301', '\u200d', '\ud83d'], 0, 12);
    const holds = (left, quote, right, other) => {
      const [whole, quotes] = [left + quote + right, [quote, other]];
      for (const { start, end, quote: index, match } of alignQuotes(whole, quotes, { wholeWords: false }).spans) {
        expect(0 <= start && start < end && end <= whole.length).toBe(true);
        expect([start, end].some((at) => whole.codePointAt(at - 1) > 0xffff)).toBe(false);
        expect(match === 'exact').toBe(whole.slice(start, end) === quotes[index].trim());
      }
    };
    fc.assert(fc.property(text, text, text, text, holds), { numRuns: 500 });
  });

  test.each([
    ['Canada and [Ada]', ['Ada']],
    ['Ada, [Bob] and [Ada]', ['Bob', 'Ada']],
    ['[Ada] and [Bob]', ['Bob', 'Ada']],
    ['Apple and [apple]', ['apple']],
    ['[Apple] [pie] and apple', ['apple', 'pie']],
    ['[Bank of [England]] hired [Ada] in England', ['Bank of England', 'England', 'Ada']],
    ['[Bank of [England]]', ['England', 'Bank of England']],
    ['[New York Times] in [New York]', ['New York Times', 'New York']],
    ['🙂 [STRAẞE], [ΟΔΟΣ], [İstanbul]', ['strasse', 'οδος', 'istanbul']],
    ['[New\r\n  York] [Ada ’s]', [' New York ', "Ada's"]],
    ['[“so”—he said] [1990–95]', ['"so" -- he said', '1990-95']],
    ['[Jose\u0301] [ＩＢＭ] [ﬁne] [Apple]™ [co\u00adop]', ['José', 'IBM', 'fine', 'Apple', 'coop']],
    [`[${'서울'.normalize('NFD')}]에서 [ｶﾞｽ]`, ['서울', 'ガス']],
    ['[Ada] of [Yahoo!] came', ['"Ada".', '“Yahoo!”']],
    ['"[\'Ada\']"', ["'Ada'"]],
    ['[London], [Paris], [Berlin], [Madrid], [Vienna]', ['Londo', 'Pars', 'Verlin', 'Mardid', 'Viennna']],
    ['[Obama] a', ['Obamax']],
    ['[the committee approved the annual budget]', ['the comittee approved the anual budget']],
    ['他在[[北京]大学]读书', ['北京大学', '北京']],
    ['在[中华人民共和国]和[清华大学]，[东京 都]', ['中华人民共合国', '清华学', '东京都']],
    ['[哈哈][哈哈]哈', ['哈哈', '哈哈', '哈哈']],
    ['ฉันไป[กรุงเทพ]เมื่อวาน', ['กรุงเทพ']],
    ['a [PS 4]', ['PS4']],
    ['@Louis_T and #Louis, [Louis]', ['Louis']],
    ['DimMak, [Dim Mak], forex, [Forex]', ['dim mak', 'Forx']],
    ['in [New York]', ['NewxYork']],
    ['#Vote[Obama]2012', ['Obama']],
    ['[the committee was disband]ed', ['the committee was disband']],
  ])('%s', (marked, quotes) => {
    expect(shown(bare(marked), alignQuotes(bare(marked), quotes))).toBe(marked);
  });

  test.each([
    ['Canada', 'ada'],
    ['Iraq', 'Iran'],
    ['this is a cat', 'Isa'],
    ['in the year 2018', 'the year 2019'],
    ['take 3.5 mg', '5 mg'],
    ['take 150 mg daily', 'take 15 mg daily'],
    ['they say that the new drug is not safe for children', 'they say that the new drug is safe for children'],
    ['they say that the new drug is unsafe for children', 'they say that the new drug is safe for children'],
    ['南京大学', '北京大学'],
    ['王小红', '王小明'],
    ['C is old', 'C++'],
    ['a b', ' '],
    ['', 'a'],
  ])('%j does not hold %j', (text, quote) => {
    expect(alignQuotes(text, [quote])).toEqual({ spans: [], unmatched: [0] });
  });

  test('a place is shared only under another label', () => {
    const quotes = ['PER', 'LOC', 'LOC'].map((label) => ({ text: 'Paris', label }));
    expect(alignQuotes('Paris', quotes).unmatched).toEqual([2]);
    expect(alignQuotes('Paris, Paris', quotes.slice(0, 2)).spans.map(({ start }) => start)).toEqual([0, 7]);
  });

  test.each([
    [[{ quote: 'a' }], 'quotes[0] must be a string or { text, label } of strings, but is { quote: "a" }'],
    [[{ text: 'a', type: 'PER' }], 'rename type to label'],
  ])('refuses %j', (quotes, message) => {
    expect(() => alignQuotes('a', quotes)).toThrow(message);
  });
});

describe('alignTagged', () => {
  test('a faithful copy gives back its very spans, and one with a preamble loses none', () => {
    const words = fc.array(fc.tuple(word('ab', 1, 2), fc.boolean()), { maxLength: 20 });
    const holds = (all, preamble) => {
      const write = (open, close) => all.map(([each, chosen]) => (chosen ? open + each + close : each)).join(' ');
      const text = write('', '');
      if (preamble && all.length < 2) return;
      const tagged = preamble ? `Here: ${write('<X>', '</X>')}` : write('<X>', '</X>').toUpperCase();
      const aligned = alignTagged(text, tagged);
      if (preamble) expect(aligned.unmatched).toEqual([]);
      else expect(shown(text, aligned)).toBe(write('[', ']'));
    };
    fc.assert(fc.property(words, fc.boolean(), holds));
  });

  test.each([
    ['Ada came. [Ada] left.', 'Sure! Ada arrived. <PER>Ada</PER> left.'],
    ['Ada came. [Ada] left.', '<PER>Ada</PER> left'],
    ['Canada met [Ada] met', '… <PER>Ada</PER> met'],
    ['[Bank of [England]]', '<ORG>Bank of <LOC>England</LOC></ORG>'],
    ['[un]happy', '<neg>un</neg>happy'],
    ['in [London] today', 'in <LOC>Londn</LOC> today'],
    ['<b>[AT&T]</b> < 3', '<b><ORG>AT&amp;T</ORG></b> &lt; 3'],
    ['我爱北京，[北京]很大', '我爱北京,<地点>北京</地点>很大。'],
  ])('%s from %s', (marked, tagged) => {
    expect(shown(bare(marked), alignTagged(bare(marked), tagged))).toBe(marked);
  });

  test('labels come from names or attributes, and invented, empty or unclosed tags are unmatched', () => {
    const tagged = '<e type="PER">Ada</e> <X>Bob</X> read <creative work>Emma</creative work><X></X> in <LOC>Bath';
    const { spans, unmatched } = alignTagged('Ada read Emma in Bath', tagged);
    expect(spans.map(({ label, quote }) => `${quote} ${label}`)).toEqual(['0 PER', '2 creative work']);
    expect(unmatched).toEqual([1, 3, 4]);
  });
});
