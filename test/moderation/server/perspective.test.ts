import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as detector from '../../../src/detect.js';
import { sentencesOf } from '../../../src/moderation/server/perspective.js';
import { respond } from '../../../src/moderation/server/respond.js';
import { onScale, scaleOf } from '../../../src/moderation/server/scale.js';
import { given } from '../../detector/given.js';

/** The real reader with fixed scores, and an id that has no map. */
const stub = {
  analyze(text, options) {
    const toxicity = text.includes('idiot') ? 0.9 : 0.1;
    return { ...detector.analyze(text, options), model: 'stub', attributes: { toxicity, threat: 0.2 } };
  },
};

const judgeOf = ({ analyze, languages = ['en'] }) => ({ languages, analyze: async (...given) => analyze(...given) });

async function ask(text, rest = {}, model = stub) {
  const request = { comment: { text }, requestedAttributes: { TOXICITY: {} }, ...rest };
  const body = Buffer.from(JSON.stringify(request));
  return JSON.parse((await respond(judgeOf(model), { route: 'perspective', body }, {})).json);
}

const score = (value) => ({ value, type: 'PROBABILITY' });
const SPANISH = 'Eres un buen amigo y todo el mundo lo sabe';
const RUSSIAN = 'Сегодня хорошая погода.';

test('the response has one span over the whole text, and echoes the token and the version', async () => {
  const unread = { doNotStore: true, context: { entries: [{ text: 'Hi' }] }, sessionId: 's', communityId: 'c' };
  expect(await ask('😀 you idiot', { requestedAttributes: { 'TOXICITY@6': {} }, clientToken: 't', ...unread })).toEqual(
    {
      attributeScores: {
        'TOXICITY@6': { spanScores: [{ begin: 0, end: 12, score: score(0.9) }], summaryScore: score(0.9) },
      },
      languages: ['en'],
      detectedLanguages: ['en'],
      clientToken: 't',
    },
  );
});

test("a shipped detector's six scores are on its map, and HTML is read as HTML", async () => {
  const names = ['TOXICITY', 'SEVERE_TOXICITY', 'INSULT', 'PROFANITY', 'THREAT', 'IDENTITY_ATTACK'];
  const requestedAttributes = Object.fromEntries(names.map((name) => [name, {}]));
  const comment = { text: '<p>you <b>id</b>iot</p>', type: 'HTML' };
  const { attributeScores } = await ask('', { comment, requestedAttributes }, detector);
  const { attributes, model } = detector.analyze('you idiot');
  expect(names.map((name) => attributeScores[name].summaryScore.value)).toEqual(
    Object.entries(attributes).map(([name, value]) => onScale(scaleOf(model)[name], value)),
  );
});

test("snake case, nulls and PHP's empty objects mean the same", async () => {
  const text = 'Thanks. You idiot.';
  const requested_attributes = { TOXICITY: { score_threshold: '0.5', score_type: 'PROBABILITY' }, THREAT: [] };
  const loose = { comment: { text, type: null }, requested_attributes, span_annotations: true, languages: null };
  const usual = { requestedAttributes: { TOXICITY: { scoreThreshold: 0.5 }, THREAT: {} }, spanAnnotations: true };
  expect(await ask('', { requestedAttributes: undefined, ...loose })).toEqual(await ask(text, usual));
});

test('scoreThreshold leaves out lower sentences, then attributes, then attributeScores', async () => {
  const from = async (scoreThreshold) =>
    (
      await ask('Thanks. You idiot.', {
        spanAnnotations: true,
        requestedAttributes: { TOXICITY: { scoreThreshold }, THREAT: { scoreThreshold } },
      })
    ).attributeScores;
  expect((await from(0.1)).TOXICITY.spanScores.map(({ score }) => score.value)).toEqual([0.1, 0.9]);
  expect(await from(0.9)).toEqual({
    TOXICITY: { summaryScore: score(0.9), spanScores: [{ begin: 8, end: 18, score: score(0.9) }] },
  });
  expect(await from(0.95)).toBeUndefined();
});

describe('sentences', () => {
  test.each([
    [
      '\nHi "there." See example.com/a?b, ok?!\r\n\r\nBye ',
      false,
      ['\nHi "there." ', 'See example.com/a?b, ok?!\r\n\r\n', 'Bye '],
    ],
    ['<p>Hi.</p><p title="A. B">Bye.</p>', true, ['<p>Hi.</p><p title="A. B">', 'Bye.</p>']],
  ])('of %j', (text, html, expected) => {
    expect(sentencesOf(text, html).map(({ start, end }) => text.slice(start, end))).toEqual(expected);
  });

  test('cover any text, and none is empty', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '.', ' ', '\n', '<b>', '"', '😀'), minLength: 1 });
    fc.assert(
      fc.property(text, fc.boolean(), (text, html) => {
        const pieces = sentencesOf(text, html).map(({ start, end }) => text.slice(start, end));
        return pieces.join('') === text && pieces.every(Boolean);
      }),
      { seed: 1 },
    );
  });

  test('in another language get no score', async () => {
    const { spanScores } = (await ask(`You are an idiot. ${RUSSIAN}`, { spanAnnotations: true })).attributeScores
      .TOXICITY;
    expect(spanScores.map(({ begin, end }) => [begin, end])).toEqual([[0, 18]]);
  });
});

test('there is always a span, though every sentence scores too low or cannot be read', async () => {
  const whole = (text, value) => [{ begin: 0, end: text.length, score: score(value) }];
  const diluted = { analyze: (text) => stub.analyze(text.length > 10 ? 'idiot' : 'hello') };
  const requestedAttributes = { TOXICITY: { scoreThreshold: 0.5 } };
  const low = await ask('One two. Three.', { spanAnnotations: true, requestedAttributes }, diluted);
  expect(low.attributeScores.TOXICITY.spanScores).toEqual(whole('One two. Three.', 0.9));
  const text = `${RUSSIAN} ${RUSSIAN}`;
  const unread = await ask(text, { spanAnnotations: true, languages: ['en'] });
  expect(unread.attributeScores.TOXICITY.spanScores).toEqual(whole(text, 0.1));
});

describe('languages', () => {
  const multilingual = given(['en', 'es', 'ru', 'zh']);

  test.each([
    [SPANISH, undefined, ['es', 'es']],
    [RUSSIAN, undefined, ['ru', 'ru']],
    ['今天天气很好', ['zh-Hans'], ['zh-Hans', 'zh']],
    ['you fool', undefined, ['en', 'en']],
    ['Thank you.', ['spa'], ['spa', 'en']],
  ])('a detector of several languages scores %j in %j', async (text, languages, named) => {
    const answer = await ask(text, { languages }, multilingual);
    expect([Object.keys(answer.attributeScores), ...answer.languages, ...answer.detectedLanguages]).toEqual([
      ['TOXICITY'],
      ...named,
    ]);
  });

  test('and refuses the languages and scripts that it lacks', async () => {
    const errors = [
      await ask('Hyvää päivää', { languages: ['fi'] }, multilingual),
      await ask('Καλημέρα σας', {}, multilingual),
    ];
    expect(errors.map(({ error }) => error.message.split(': ')[1])).toEqual(['fi', 'und']);
  });

  test.each([
    [SPANISH, undefined, 'und'],
    [RUSSIAN, [], 'und'],
    [`今天天气很好 ok`, undefined, 'und'],
    ['Thank you.', ['fi'], 'fi'],
    ['Thank you.', ['enm'], 'enm'],
  ])('%j in %j is refused', async (text, languages, named) => {
    expect((await ask(text, { languages })).error).toEqual({
      code: 400,
      message: `Attribute TOXICITY does not support request languages: ${named}`,
      status: 'INVALID_ARGUMENT',
      details: [
        {
          '@type': 'type.googleapis.com/google.commentanalyzer.v1alpha1.Error',
          errorType: 'LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE',
          languageNotSupportedByAttributeError: { detectedLanguages: [named], attribute: 'TOXICITY' },
        },
      ],
    });
    expect(Object.keys(await ask(text, { languages, dropUnsupportedAttributes: true }))).toEqual([
      'languages',
      'detectedLanguages',
    ]);
  });

  test.each([
    [SPANISH, ['en']],
    [RUSSIAN, ['ru', 'EN-gb']],
    [RUSSIAN, 'en'],
    ['lol', undefined],
    ['thnx m8, gr8 wrk', undefined],
    ['👍', undefined],
    ['The Russian word for it is погода, I believe.', undefined],
    [`${RUSSIAN} ${RUSSIAN}\nYou are an idiot.`, undefined],
  ])('%j in %j is scored', async (text, languages) => {
    expect(await ask(text, { languages })).toHaveProperty('attributeScores.TOXICITY.summaryScore');
  });
});

test.each([
  [{ comment: { text: '' } }, 'COMMENT_EMPTY'],
  [{ comment: undefined }, 'COMMENT_EMPTY'],
  [{ comment: { text: 'a'.repeat(100_001) } }, 'COMMENT_TOO_LONG'],
  [{ requestedAttributes: { TOXICITY: {}, SPAM: {} } }, 'Unknown requested attribute: \\"SPAM\\"'],
  [{ requestedAttributes: {} }, 'NO_REQUESTED_ATTRIBUTES'],
  [{ requestedAttributes: undefined }, 'NO_REQUESTED_ATTRIBUTES'],
  [{ languages: 7 }, 'INVALID_REQUEST'],
  [{ requestedAttributes: { TOXICITY: { scoreType: 'RAW' } } }, 'scoreType must be'],
  [{ requestedAttributes: { TOXICITY: { scoreThreshold: 'high' } } }, 'scoreThreshold must be'],
  [{ comment: { text: 7 } }, 'comment.text must be a string'],
])('bad request %# names its fault', async (rest, fault) => {
  expect(JSON.stringify(await ask('Hello', rest))).toContain(fault);
});

test('dropUnsupportedAttributes keeps the others', async () => {
  const rest = { requestedAttributes: { SPAM: {}, THREAT: {} }, dropUnsupportedAttributes: true };
  expect(Object.keys((await ask('Hello', rest)).attributeScores)).toEqual(['THREAT']);
});
