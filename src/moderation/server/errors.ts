// A refused request, in the form of Google's APIs.

const STATUSES = {
  400: 'INVALID_ARGUMENT',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  413: 'INVALID_ARGUMENT',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  501: 'UNIMPLEMENTED',
} as const;

export const JSON_TYPE = 'application/json; charset=utf-8';

/** The detail of any wrong form that Perspective has no other name for. */
export const INVALID_REQUEST = { errorType: 'INVALID_REQUEST' };

/** A response, with its JSON as text, which crosses threads faster than objects do. */
export interface Reply {
  status: 200 | keyof typeof STATUSES;
  json: string;
}

/** Its message may quote the request, so it goes to the client and never to a log. */
export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
    /** What Perspective's clients branch on. */
    readonly detail?: { errorType: string; [field: string]: unknown },
  ) {
    super(message);
  }

  get reply(): Reply {
    const { code, message, detail } = this;
    const details = detail && [{ '@type': 'type.googleapis.com/google.commentanalyzer.v1alpha1.Error', ...detail }];
    return { status: code, json: JSON.stringify({ error: { code, message, status: STATUSES[code], details } }) };
  }
}
