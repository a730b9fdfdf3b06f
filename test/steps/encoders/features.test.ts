import crc32 from 'crc-32';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinTokens } from '../../../src/datasets/tokens.js';
import { crfHead, hashedFeatures, modelFromFiles, pipeline } from '../../../src/index.js';
import { explain, transitionsOf } from '../../../src/pipeline/inspect.js';
import { nameFeatures } from '../../../src/steps/encoders/feature-names.js';
import { gazetteer } from '../../../src/steps/encoders/gazetteer.js';
import { featureSet } from '../../../src/steps/encoders/hashed-features.js';
import { hashFeatures } from '../../../src/steps/encoders/hashed-templates.js';

/** From `word/pos` pairs. A word after a `D` is a span. */
function sentence(written: string) {
  const pairs = written.split(' ').map((pair) => pair.split('/'));
  const { text, tokens } = joinTokens(pairs.map(([word]) => word));
  return {
    text,
    tokens: tokens.map((token, i) => ({ ...token, attributes: { pos: pairs[i][1] } })),
    spans: tokens.filter((_, i) => pairs[i - 1]?.[1] === 'D').map(({ start, end }) => ({ start, end })),
  };
}

const examples = ['a/D a/N a/V', 'a/V a/D a/N', 'a/N a/V a/N'].map(sentence);

async function trained(step, data = examples) {
  const model = await pipeline().embed(step).head(crfHead()).build();
  await model.train(data, { epochs: 40, learningRate: 0.1 });
  return model;
}

describe('templates', () => {
  test('a column gives the features that are usual for chunking', () => {
    const { set } = featureSet({ standard: false, columns: ['pos'], templates: [' pos[+1] | text[0]', 'pos[0]'] });
    expect(nameFeatures(sentence('A/a B/b C/c D/d'), set)[2].map((name) => name.split('=')[1])).toEqual(
      'a b c d (edge) a|b b|c c|d d|(edge) a|b|c b|c|d c|d|(edge) b|c c|d d|c'.split(' '),
    );
  });

  test('two features share a row if and only if they share a name', () => {
    const { set } = featureSet({ buckets: 2 ** 24, columns: ['pos'], gazetteers: { list: ['a Ab'] } });
    const pair = fc.tuple(fc.constantFrom('a', 'Ab', 'aB', 'É1🙂', 'abcdef'), fc.constantFrom('a', 'N', 'V'));
    fc.assert(
      fc.property(fc.array(pair, { minLength: 1, maxLength: 5 }), (pairs) => {
        const document = sentence(pairs.map((both) => both.join('/')).join(' '));
        const names = nameFeatures(document, set).flat();
        const rows = [...hashFeatures(document, set).buckets];
        expect(names.map((name) => names.indexOf(name))).toEqual(rows.map((row) => rows.indexOf(row)));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test('are saved with the model, which names a column that is missing', async () => {
    const loaded = modelFromFiles((await trained(hashedFeatures({ buckets: 4096, columns: ['pos'] }))).save());
    expect((await loaded.evaluate([sentence('a/V a/V a/D a/N')])).entityF1).toBe(1);
    await expect(loaded.predict(['a a'])).rejects.toThrow(/needs the feature column pos, which the token "a" lacks/);
  });

  test.each([
    [{ templates: ['pos'] }, /template "pos" must be columns with offsets/],
    [{ columns: [0] }, /columns.0/],
    [{ gazetteers: { text: ['a'] } }, /gazetteer's name/],
  ])('refuses %j', (options, message) => expect(() => hashedFeatures(options)).toThrow(message));
});

test.each([
  ['in NEW York City now', 'OBIIO'],
  ['new york new', 'BIO'],
  ['St. Louis St . Louis', 'BIBII'],
  ['newyork 北 京', 'OBI'],
])('a gazetteer marks the longest entries in %s', (text, marks) => {
  const find = gazetteer(['New York', 'New York City', 'York', 'St. Louis', '北京', '']);
  expect(find(joinTokens(text.split(' ')).tokens).join('')).toBe(marks);
});

describe('a feature function', () => {
  const listed = (...words) =>
    hashedFeatures({ buckets: 512, features: (tokens, i) => (words.includes(tokens[i].text) ? ['listed'] : []) });

  const manifestOf = (files) => new TextDecoder().decode(files['toxspan.json']);

  test('that answers otherwise is refused, though its source is the same', async () => {
    const model = await trained(listed('London'));
    const files = model.save();
    expect(() => modelFromFiles(files, { steps: [listed()] })).toThrow(/another feature function.*"Dr. Ada/);
    expect(await modelFromFiles(files, { steps: [listed('London')] }).predict(examples)).toEqual(
      await model.predict(examples),
    );
  });

  test("that reads attributes is checked too, and nothing of the user's texts is saved", async () => {
    const reading = (length) =>
      hashedFeatures({ buckets: 512, features: (tokens, i) => [tokens[i].attributes.pos.slice(0, length)] });
    const files = (await trained(reading(1), [sentence('hush1/D hush2/hush3')])).save();
    expect(Object.values(files).map((bytes) => Buffer.from(bytes).includes('hush'))).toEqual([false, false]);
    expect(() => modelFromFiles(files, { steps: [reading(2)] })).toThrow(/another feature function/);
  });

  test('is checked on the training texts that an earlier release saved, which are not saved again', async () => {
    const files = (await trained(listed('hush'))).save();
    const manifest = JSON.parse(manifestOf(files));
    manifest.embed[0].state = [{ ...joinTokens(['hush']), sum: crc32.str('[["listed"]]') }];
    const old = { ...files, 'toxspan.json': Buffer.from(JSON.stringify(manifest)) };
    expect(() => modelFromFiles(old, { steps: [listed()] })).toThrow(/other features for "hush"/);
    expect(manifestOf(modelFromFiles(old, { steps: [listed('hush')] }).save())).not.toContain('hush');
  });

  test('that knows its tokens by identity still loads', async () => {
    const known = new Set(examples.flatMap(({ tokens }) => tokens));
    const step = hashedFeatures({ buckets: 512, features: (tokens, i) => [`known=${known.has(tokens[i])}`] });
    expect(modelFromFiles((await trained(step)).save(), { steps: [step] }).labels).toEqual([]);
  });
});

test("a decision's weights add up to the gap between the two tags' scores", async () => {
  const { network } = await trained(
    hashedFeatures({ buckets: 4096, standard: false, templates: ['pos[-1]', 'text[0]'] }),
  );
  const [{ emissions, crf }] = network.outputs(await network.prepare([examples[0]]));
  const decisions = await explain(network, examples[0]);
  expect(decisions.map(({ tag }) => tag)).toEqual(['O', 'B', 'O']);
  expect(decisions[1].features[0].name).toBe('pos[-1]=D');
  for (const [t, { tag, rival, features }] of decisions.entries()) {
    const [ours, theirs] = [tag, rival].map((name) => emissions.data[3 * t + crf.tags.indexOf(name)]);
    expect(features.reduce((sum, { weight }) => sum + weight, 0)).toBeCloseTo(ours - theirs, 4);
  }
  const transitions = transitionsOf(network).map(({ from, to }) => from + to);
  expect(transitions).toHaveLength(8);
  expect(transitions).not.toContain('OI');
});
