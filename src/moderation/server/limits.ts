// The limits on one request. docs/server.md states them.

/** Bytes in a body, as it is sent and when it is unpacked. */
export const MAX_BODY = 2 ** 20;

/** Texts in a request to /analyze. */
export const MAX_TEXTS = 1000;

/** UTF-16 units in a comment for Perspective's method, which may ask for six scores for each sentence. */
export const MAX_COMMENT = 100_000;
