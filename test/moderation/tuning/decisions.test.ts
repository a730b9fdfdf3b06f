import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { streamDataset } from '../../../src/datasets/read.js';
import { analyze } from '../../../src/detect.js';
import { ownTexts, rendered } from '../../../src/detector/training/own.js';
import { checkDirection, describeDecisions, readDecisions } from '../../../src/moderation/tuning/decisions.js';

async function read(file, options = {}) {
  const rows = [];
  for await (const row of streamDataset(Readable.from([Buffer.from(file)]), { requireSpans: false })) rows.push(row);
  return readDecisions('input', rows, options);
}

/** A table whose first comment is to be kept, and whose second is to be removed. */
const table = (names, kept, removed) => `text,${names}\nThank you.,${kept}\nYou are an idiot.,${removed}\n`;
const SCORES = '"{""toxicity"":0.1,""severeToxicity"":0}"';
const marked = (more = ['', '', ''], flags = [false, true]) =>
  table(
    `spans,attributes,flagged${more[0]}`,
    `[],${SCORES},${flags[0]}${more[1]}`,
    `[0],${SCORES},${flags[1]}${more[2]}`,
  );
const judge = async (rows) => rows.map(({ text }) => analyze(text));

test.each([
  ['approved', table('approved', 'Yes', 'NO')],
  ['Is Published', table('Is Published', 'TRUE', 'FALSE')],
  ['not_toxic', table('not_toxic', 1, 0)],
  ['removed_by_mod', table('removed_by_mod', 'f', 't')],
  ['toxicity', table('toxicity,threat', '"0,2",0', '0.8,0')],
  ['x', table('x', ' Keep ', 'remove')],
  ['label', table('label', 'non-toxic', 'toxic')],
  ['label', `${table('label,author_status', '0,blocked', '1,active')}Hello,,active\n`],
  ['status', table('toxic,status,label,decision', '0,kept,sport,', '1,removed,news,')],
  ['decision', marked([',decision', ',kept', ',removed'], [true, false])],
  ['flagged', table(`flagged,attributes,toxspan_flagged`, `no,${SCORES},true`, `yes,${SCORES},true`)],
  ['decision', '{"id":0,"row":0,"text":"a"}\n{"id":1,"text":"b","decision":"kept"}\n{"text":"c","Decision":"removed"}'],
  ['comment_approved', table('comment_approved', 1, 'spam'), { removed: ['0', 'Spam'] }],
  ['status', table('status', '1.0', '0.0'), { removed: ['0'] }],
  ['Mine', table('Mine,toxic', 'no,1', 'yes,0'), { labelColumn: 'mine' }],
  ['flagged', marked().replace('[]', '[1]'), { labelColumn: 'flagged' }],
  [undefined, marked([',goldSpans', ',[]', ',[2]']).replace('[],', '[1],')],
  [undefined, marked(), { spansColumn: 'spans' }],
])('%#: the decisions are in the column %s', async (column, file, options) => {
  const decisions = await read(file, options);
  expect([decisions.column, decisions.rows.map(({ removed }) => removed)]).toEqual([column, [false, true]]);
});

test.each([
  [table('id', 0, 1), /no column that says kept or removed among "id"; .*--label-column/],
  [table('label,author_status', '0,blocked', '1,approved'), /both "label" and "author_status"/],
  [`${table('decision', 'kept', 'removed')}a,maybe`, /line 4: decision must be .*"maybe"/],
  [table('toxic', 0, 7), /line 3: toxic must be .*"7"/],
  [table('toxic', 0, 1), /no "gone" column among "toxic"/, { labelColumn: 'gone' }],
  [marked(), /"flagged" and the spans are the detector's own/],
  [marked([',decision', ',', ',']), /"flagged" and the spans are the detector's own/],
  [marked().replace('flagged', 'x'), /the spans are the detector's own/],
  [marked(), /"flagged" holds the detector's own verdicts/, { labelColumn: 'flagged' }],
])('%#: what is ambiguous, or no person said, is refused', async (file, message, options) => {
  await expect(read(file, options)).rejects.toThrow(message);
});

test("it says what it read, and a detector's spans teach nothing", async () => {
  const decisions = await read(`${marked([',decision', ',removed', ',removed'])}a,[],${SCORES},false,pending`);
  expect(describeDecisions(decisions)).toBe(
    'Read 0 kept and 2 removed comments from the column "decision", and left out 1 undecided row',
  );
  expect(decisions.rows.map(({ spans }) => spans)).toEqual([undefined, undefined]);
});

test.each([
  [table('status', 1, 0), /"status" looks inverted: .* --removed 0/],
  [table('toxic', 'yes', 'no'), /"toxic" looks inverted/],
  ['text,status\nThank you.,0\nThank you.,1', /"status" may be inverted/],
  ['text,toxic\nThank you.,0\nThank you.,1', /fine/],
  [table('status', 0, 1), /fine/],
  [table('status', 1, 0), /fine/, { removed: ['1'] }],
])('%#: labels that look inverted are refused', async (file, verdict, options) => {
  expect(await checkDirection(await read(file, options), judge).then(() => 'fine', String)).toMatch(verdict);
});

const CIVIL = { toxicity: 0, insult: 0, profanity: 0, threat: 0, identityAttack: 0 };

test.for([
  [{ fields: { Toxic: 'TRUE' } }, { toxicity: 1 }],
  [{ fields: { toxicity: '0,75', identity_hate: 1, threat: '' } }, { toxicity: 0.75, identityAttack: 1 }],
  [{ fields: { threat: 0 } }, { threat: 0 }],
  [{ fields: { threat: true } }, { toxicity: 1, threat: 1 }],
  [{ fields: { approved: 'yes' } }, CIVIL],
  [{ spans: [] }, CIVIL],
  [{ spans: [], fields: { toxic: 1 } }, { toxicity: 1 }],
  [{ spans: [{ start: 0, end: 1, label: 'threat', score: 0.6 }] }, { toxicity: 0.6, threat: 0.6 }],
])("a site's row teaches only what it says: %j", ([row, attributes]) => {
  expect(ownTexts(readDecisions('f', [{ text: 'a b', ...row }]).rows)[0].attributes).toEqual(attributes);
});

test('markup is learned as it is shown', () => {
  const row = { text: '<b>a</b> id<i>io</i>t', spans: [{ start: 9, end: 21, label: 'insult' }] };
  expect(rendered(row, 'html')).toEqual({ text: 'a idiot', spans: [{ start: 2, end: 7, label: 'insult' }] });
});
