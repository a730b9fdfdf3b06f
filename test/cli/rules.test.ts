// --policy, --allow and --block, and the files that they read.
import { expect, test } from 'vitest';
import { OptionError } from '../../src/common/errors.js';
import { readList, readPolicy } from '../../src/moderation/rule-files.js';
import { openSystem } from '../../src/storage/open.js';
import { file } from '../datasets/files.js';
import { toxspan } from './run.js';

test.each([
  '{"identityAttack": 0.3, "profanity": false}',
  '\ufeff\r\n{\r\n "IDENTITY_ATTACK": 0.3,\r\n "Profanity": false\r\n}\r\n',
  '{"policy": {"identity attack": 0.3, "profanity": false}, "rows": 9}',
])('reads the policy %j', async (content) => {
  expect(await readPolicy(file('p.json', content))).toEqual({ identityAttack: 0.3, profanity: false });
});

test.each([
  [readPolicy, 'p.json', '{\n"threat": 0.3\n"insult": 1}', /p\.json, line 3: the file is not valid JSON/],
  [readPolicy, 'p.json', '', /not valid JSON/],
  [readPolicy, 'p.json', '[]', /must be an object/],
  [readPolicy, 'p.json', '{"swearing": false}', /"swearing" is no attribute; they are toxicity/],
  [readPolicy, 'p.json', '{"threat": 30}', /p\.json: .*threat must be a number from 0 to 1/],
  [readPolicy, 'p.json', '{"threat": 0.3, "Threat": 0.4}', /given twice/],
  [readList, 'w.txt', 'a\n\n*two words*', /w\.txt, line 3: "two words" can never match/],
  [readList, 'w.txt', '*head', /line 1: .*write "\*head\*"/],
  [readList, 'w.txt', 'a\tspam', /line 1: "spam" is no label/],
  [readList, 'w.txt', Buffer.from('\ufeffword', 'utf16le'), /UTF-8/],
  [readList, 'w.csv', 'word,label\na,spam', /line 2: "spam" is no label/],
  [readList, 'w.json', '["a", 1]', /entry 2 must be a string/],
  [readList, 'w.json', '{}', /must be an array/],
])('a bad file is bad input, with its place (%#)', async (read, name, content, message) => {
  const error = await read(file(name, content)).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error).not.toBeInstanceOf(OptionError);
});

test.each([
  'pot\nf***\n#tag\nzorb*\n*blat*\tidentity attack\n"no, thanks"',
  '\ufeff# Ours\r\n\r\n pot \r\nf***\r\n#tag\r\nzorb*\r\n*blat*, IDENTITY_ATTACK\r\n"no, thanks"\r\n',
  'label,term,note\n,pot,x\n,f***,\n,#tag,\n,zorb*,\nidentity attack,*blat*,\n,"no, thanks",\n',
  'Our list;\rWord;Label\rpot;\r;\rf***;\r#tag;\r"zorb*";""\r*blat*;"identityAttack"\r"no, thanks";',
])('reads the list %j', async (content) => {
  expect(await readList(file('words.txt', content))).toEqual([
    'pot',
    'f***',
    '#tag',
    { text: 'zorb', match: 'prefix' },
    { text: 'blat', match: 'inside', label: 'identity attack' },
    'no, thanks',
  ]);
});

test('a list may be JSON', async () => {
  const entries = [{ text: 'pot' }, { text: 'zorb', match: 'prefix' }];
  expect(await readList(file('words', JSON.stringify(['pot', entries[1]], null, 1)))).toEqual(entries);
});

test.each([
  'pot # since May\npan\t// rude',
  '- pot\n* pan',
  '1. pot\n2) pan;',
  "'pot',\n“pan”, # too",
  "['pot', 'pan']",
  'pot,12\n3\tpan\t0.5',
  '// Ours\n- [x] `pot`\n• pan',
])('a typed list is its words: %j', async (content) => {
  expect(await readList(file('words.txt', content))).toEqual(['pot', 'pan']);
});

test('what only looks like a note or a count is an entry', async () => {
  const entries = ['1488', '14,88', 'c# dev', ':-)', "'tis", 'http://example.com/#a', '-pot', '2 pots'];
  expect(await readList(file('words.txt', entries.join('\n')))).toEqual(entries);
});

test.each(['pot, pan', 'pot, insutl', 'pot - rude', 'pot (May)', 'pot: 12', 'pot #rude', 'pot|pan', '1,000 pots'])(
  'the line %j is refused',
  (line) => expect(readList(file('w.txt', `a\n${line}`))).rejects.toThrow(/line 2: .* may be more than one entry/),
);

test('rules that the model would not follow are refused', async () => {
  await expect(openSystem({ policy: {}, gate: 0.5 })).rejects.toThrow(/--policy needs one detector/);
  await expect(openSystem({ block: '[]', accurate: true, model: ['models/embedded'] })).rejects.toThrow(/one detector/);
});

test('detect follows all three on its threads, and counts the rows in another language', async () => {
  const rules = { policy: '{"profanity": false}', allow: 'village idiot', block: 'spam.example.com' };
  const flags = Object.entries(rules).flatMap(([name, content]) => [`--${name}`, file(name, content)]);
  const input =
    'this game is fucking great\nThe Village Idiot\nsee spam.example.com/x\nyou idiot\nхороший день\n你是笨蛋\n';
  const { stdout, stderr } = await toxspan(['detect', '--format', 'jsonl', '--workers', '2', ...flags], { input });
  const rows = stdout.trim().split('\n');
  expect(rows.map((row) => JSON.parse(row).flagged)).toEqual([false, false, true, true, false, false]);
  expect(stderr).toBe(
    'warning: text in a language that the detector lacks may score too low: 2 rows, the first at input, line 5\n',
  );
});
