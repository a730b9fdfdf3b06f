import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as detector from '../../../src/detect.js';
import { analyzeComment, sentencesOf } from '../../../src/moderation/server/perspective.js';
import { onScale, scaleOf } from '../../../src/moderation/server/scale.js';
import { given } from '../../detector/given.js';

/** The real reader with fixed scores, and an id that has no map. */
const stub = {
  analyze(text, options) {
    const toxicity = text.includes('idiot') ? 0.9 : 0.1;
    return { ...detector.analyze(text, options), model: 'stub', attributes: { toxicity, threat: 0.2 } };
  },
};

function ask(text, rest = {}, model = stub) {
  try {
    const response = analyzeComment(model, { comment: { text }, requestedAttributes: { TOXICITY: {} }, ...rest });
    return JSON.parse(JSON.stringify(response));
  } catch (error) {
    return error.reply ? JSON.parse(error.reply.json) : { thrown: error.message };
  }
}

const score = (value) => ({ value, type: 'PROBABILITY' });
const SPANISH = 'Eres un buen amigo y todo el mundo lo sabe';
const RUSSIAN = 'Сегодня хорошая погода.';

test('the response has one span over the whole text, and echoes the token and the version', () => {
  const unread = { doNotStore: true, context: { entries: [{ text: 'Hi' }] }, sessionId: 's', communityId: 'c' };
  expect(ask('😀 you idiot', { requestedAttributes: { 'TOXICITY@6': {} }, clientToken: 't', ...unread })).toEqual({
    attributeScores: {
      'TOXICITY@6': { spanScores: [{ begin: 0, end: 12, score: score(0.9) }], summaryScore: score(0.9) },
    },
    languages: ['en'],
    detectedLanguages: ['en'],
    clientToken: 't',
  });
});

test("a shipped detector's six scores are on its map, and HTML is read as HTML", () => {
  const names = ['TOXICITY', 'SEVERE_TOXICITY', 'INSULT', 'PROFANITY', 'THREAT', 'IDENTITY_ATTACK'];
  const requestedAttributes = Object.fromEntries(names.map((name) => [name, {}]));
  const comment = { text: '<p>you <b>id</b>iot</p>', type: 'HTML' };
  const { attributeScores } = ask('', { comment, requestedAttributes }, detector);
  const { attributes, model } = detector.analyze('you idiot');
  expect(names.map((name) => attributeScores[name].summaryScore.value)).toEqual(
    Object.entries(attributes).map(([name, value]) => onScale(scaleOf(model)[name], value)),
  );
});

test("snake case, nulls and PHP's empty objects mean the same", () => {
  const text = 'Thanks. You idiot.';
  const requested_attributes = { TOXICITY: { score_threshold: '0.5', score_type: 'PROBABILITY' }, THREAT: [] };
  const loose = { comment: { text, type: null }, requested_attributes, span_annotations: true, languages: null };
  const usual = { requestedAttributes: { TOXICITY: { scoreThreshold: 0.5 }, THREAT: {} }, spanAnnotations: true };
  expect(analyzeComment(stub, loose)).toEqual(ask(text, usual));
});

test('scoreThreshold leaves out lower sentences, then attributes, then attributeScores', () => {
  const from = (scoreThreshold) =>
    ask('Thanks. You idiot.', {
      spanAnnotations: true,
      requestedAttributes: { TOXICITY: { scoreThreshold }, THREAT: { scoreThreshold } },
    }).attributeScores;
  expect(from(0.1).TOXICITY.spanScores.map(({ score }) => score.value)).toEqual([0.1, 0.9]);
  expect(from(0.9)).toEqual({
    TOXICITY: { summaryScore: score(0.9), spanScores: [{ begin: 8, end: 18, score: score(0.9) }] },
  });
  expect(from(0.95)).toBeUndefined();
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

  test('in another language get no score', () => {
    const { spanScores } = ask(`You are an idiot. ${RUSSIAN}`, { spanAnnotations: true }).attributeScores.TOXICITY;
    expect(spanScores.map(({ begin, end }) => [begin, end])).toEqual([[0, 18]]);
  });
});

describe('languages', () => {
  const multilingual = given(['en', 'es', 'ru', 'zh']);

  test.each([
    [SPANISH, undefined, ['es', 'es']],
    [RUSSIAN, undefined, ['ru', 'ru']],
    ['今天天气很好', ['zh-Hans'], ['zh-Hans', 'zh']],
    ['you fool', undefined, ['en', 'en']],
    ['Thank you.', ['spa'], ['spa', 'en']],
  ])('a detector of several languages scores %j in %j', (text, languages, named) => {
    const answer = ask(text, { languages }, multilingual);
    expect([Object.keys(answer.attributeScores), ...answer.languages, ...answer.detectedLanguages]).toEqual([
      ['TOXICITY'],
      ...named,
    ]);
  });

  test('and refuses the languages and scripts that it lacks', () => {
    const errors = [ask('Hyvää päivää', { languages: ['fi'] }, multilingual), ask('Καλημέρα σας', {}, multilingual)];
    expect(errors.map(({ error }) => error.message.split(': ')[1])).toEqual(['fi', 'und']);
  });

  test.each([
    [SPANISH, undefined, 'und'],
    [RUSSIAN, [], 'und'],
    [`今天天气很好 ok`, undefined, 'und'],
    ['Thank you.', ['fi'], 'fi'],
    ['Thank you.', ['enm'], 'enm'],
  ])('%j in %j is refused', (text, languages, named) => {
    expect(ask(text, { languages }).error).toEqual({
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
    expect(Object.keys(ask(text, { languages, dropUnsupportedAttributes: true }))).toEqual([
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
  ])('%j in %j is scored', (text, languages) => {
    expect(ask(text, { languages })).toHaveProperty('attributeScores.TOXICITY.summaryScore');
  });
});

test.each([
  [{ comment: { text: '' } }, 'COMMENT_EMPTY'],
  [{ comment: undefined }, 'COMMENT_EMPTY'],
  [{ comment: { text: 'a'.repeat(100_001) } }, 'COMMENT_TOO_LONG'],
  [{ requestedAttributes: { TOXICITY: {}, SPAM: {} } }, 'Unknown requested attribute: \\"SPAM\\"'],
  [{ requestedAttributes: {} }, 'requestedAttributes must name'],
  [{ requestedAttributes: { TOXICITY: { scoreType: 'RAW' } } }, 'scoreType must be'],
  [{ requestedAttributes: { TOXICITY: { scoreThreshold: 'high' } } }, 'scoreThreshold must be'],
  [{ comment: { text: 7 } }, 'comment.text must be a string'],
])('bad request %# names its fault', (rest, fault) => {
  expect(JSON.stringify(ask('Hello', rest))).toContain(fault);
});

test('dropUnsupportedAttributes keeps the others', () => {
  const rest = { requestedAttributes: { SPAM: {}, THREAT: {} }, dropUnsupportedAttributes: true };
  expect(Object.keys(ask('Hello', rest).attributeScores)).toEqual(['THREAT']);
});
