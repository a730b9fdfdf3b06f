// Reads a request to Perspective's comments:analyze, as leniently as Google reads JSON.
import * as v from 'valibot';
import { quote } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import type { Attribute } from '../../detector/attributes.js';
import { INVALID_REQUEST, Refusal } from './errors.js';
import { MAX_COMMENT } from './limits.js';

/** Our attributes, by Perspective's names. */
export const ATTRIBUTE_NAMES: ReadonlyMap<string, Attribute> = new Map([
  ['TOXICITY', 'toxicity'],
  ['SEVERE_TOXICITY', 'severeToxicity'],
  ['INSULT', 'insult'],
  ['PROFANITY', 'profanity'],
  ['THREAT', 'threat'],
  ['IDENTITY_ATTACK', 'identityAttack'],
]);

/** Each version of an attribute has scores of its own in the response, so their number is bounded. */
const MAX_ATTRIBUTES = 32;

export interface Wanted {
  /** As the request has it, with any version. */
  name: string;
  attribute: Attribute;
  /** Lower scores are left out. */
  least: number;
}

export interface CommentRequest {
  text: string;
  html: boolean;
  wanted: Wanted[];
  languages: string[];
  bySentence: boolean;
  dropUnsupported: boolean;
  clientToken?: string;
}

/** Names may be in snake case, and null stands for a field that is left out. PHP writes an empty object as `[]`. */
function plainFields(value: unknown): unknown {
  if (typeof value !== 'object' || (Array.isArray(value) && value.length > 0)) return value;
  const fields = Object.entries(value ?? {}).filter(([, field]) => field !== null);
  return Object.fromEntries(
    fields.map(([name, field]) => [name.replace(/_([a-z])/g, (_, l) => l.toUpperCase()), field]),
  );
}

const message = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(v.unknown(), v.transform(plainFields), v.object(entries));

const flag = v.optional(v.boolean(), false);

const Request = message({
  comment: v.optional(
    message({
      text: v.optional(v.string(), ''),
      type: v.optional(v.picklist(['PLAIN_TEXT', 'HTML', 'TEXT_TYPE_UNSPECIFIED'])),
    }),
    {},
  ),
  requestedAttributes: v.optional(
    v.record(
      v.string(),
      message({
        scoreThreshold: v.optional(v.union([v.number(), v.pipe(v.string(), v.decimal('must be a number'))]), 0),
        scoreType: v.optional(v.picklist(['PROBABILITY', 'SCORE_TYPE_UNSPECIFIED'])),
      }),
    ),
    {},
  ),
  languages: v.optional(v.union([v.array(v.string()), v.string()]), []),
  spanAnnotations: flag,
  dropUnsupportedAttributes: flag,
  clientToken: v.optional(v.string()),
});

/** Fields that change nothing, such as `doNotStore`, are not read. */
export function readRequest(body: object): CommentRequest {
  const { comment, requestedAttributes, languages, spanAnnotations, dropUnsupportedAttributes, clientToken } =
    parseOptions('the request', Request, body);
  if (comment.text.trim() === '') throw new Refusal(400, 'Comment must be non-empty.', { errorType: 'COMMENT_EMPTY' });
  if (comment.text.length > MAX_COMMENT) {
    throw new Refusal(400, `The comment is past the limit of ${MAX_COMMENT} characters.`, {
      errorType: 'COMMENT_TOO_LONG',
    });
  }
  const requested = Object.entries(requestedAttributes);
  if (requested.length === 0) {
    throw new Refusal(400, 'requestedAttributes must name an attribute.', { errorType: 'NO_REQUESTED_ATTRIBUTES' });
  }
  if (requested.length > MAX_ATTRIBUTES) {
    throw new Refusal(400, `requestedAttributes may name at most ${MAX_ATTRIBUTES} attributes.`, INVALID_REQUEST);
  }
  const wanted = requested.flatMap(([name, { scoreThreshold }]) => {
    const attribute = ATTRIBUTE_NAMES.get(name.replace(/@\d+$/, ''));
    if (attribute) return { name, attribute, least: Number(scoreThreshold) };
    if (dropUnsupportedAttributes) return [];
    const known = [...ATTRIBUTE_NAMES.keys()].join(', ');
    throw new Refusal(400, `Unknown requested attribute: ${quote(name)}. This server has ${known}.`, {
      errorType: 'UNKNOWN_ATTRIBUTE',
      unknownAttributeError: { attribute: name },
    });
  });
  return {
    text: comment.text,
    html: comment.type === 'HTML',
    wanted,
    languages: [languages].flat().filter(Boolean),
    bySentence: spanAnnotations,
    dropUnsupported: dropUnsupportedAttributes,
    clientToken,
  };
}
