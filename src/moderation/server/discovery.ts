// The document from which Google's clients build their methods. It names no OAuth scope, so they seek no credentials.

const text = { type: 'string' };
const texts = { type: 'array', items: text };
const flag = { type: 'boolean' };
const number = { type: 'number', format: 'float' };
const offset = { type: 'integer', format: 'int32' };
const object = (properties: object): object => ({ type: 'object', properties });
const mapOf = (additionalProperties: object): object => ({ type: 'object', additionalProperties });
const inQuery = (type: object): object => ({ ...type, location: 'query' });
const score = object({ value: number, type: text });

const SCHEMAS = {
  AnalyzeCommentRequest: object({
    comment: object({ text, type: text }),
    requestedAttributes: mapOf(object({ scoreThreshold: number, scoreType: text })),
    languages: texts,
    spanAnnotations: flag,
    dropUnsupportedAttributes: flag,
    clientToken: text,
    doNotStore: flag,
    context: object({}),
    sessionId: text,
    communityId: text,
  }),
  AnalyzeCommentResponse: object({
    attributeScores: mapOf(
      object({
        summaryScore: score,
        spanScores: { type: 'array', items: object({ begin: offset, end: offset, score }) },
      }),
    ),
    languages: texts,
    detectedLanguages: texts,
    clientToken: text,
  }),
  SuggestCommentScoreRequest: object({}),
  SuggestCommentScoreResponse: object({}),
};

const method = (name: string, schema: string, description: string): object => ({
  id: `commentanalyzer.comments.${name}`,
  description,
  path: `v1alpha1/comments:${name}`,
  httpMethod: 'POST',
  parameters: {},
  parameterOrder: [],
  request: { $ref: `${schema}Request` },
  response: { $ref: `${schema}Response` },
});

/** `rootUrl` ends in a slash. */
export const discoveryDocument = (rootUrl: string): object => ({
  kind: 'discovery#restDescription',
  discoveryVersion: 'v1',
  id: 'commentanalyzer:v1alpha1',
  name: 'commentanalyzer',
  version: 'v1alpha1',
  title: 'toxspan, for programs written for the Perspective API',
  protocol: 'rest',
  rootUrl,
  baseUrl: rootUrl,
  servicePath: '',
  batchPath: 'batch',
  parameters: {
    key: inQuery(text),
    alt: inQuery(text),
    prettyPrint: inQuery(flag),
    fields: inQuery(text),
    quotaUser: inQuery(text),
  },
  schemas: Object.fromEntries(Object.entries(SCHEMAS).map(([id, schema]) => [id, { id, ...schema }])),
  resources: {
    comments: {
      methods: {
        analyze: method('analyze', 'AnalyzeComment', 'Scores a comment.'),
        suggestscore: method('suggestscore', 'SuggestCommentScore', 'Answers 501, since nothing is stored.'),
      },
    },
  },
});
