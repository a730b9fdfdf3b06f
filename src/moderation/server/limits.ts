// The limits on requests. docs/server.md states them.

/** Bytes in a body, as it is sent and when it is unpacked. */
export const MAX_BODY = 2 ** 20;

/** The same for a batch. */
export const MAX_BATCH = 2 ** 22;

/** Texts in a request to /analyze, and parts in a batch. */
export const MAX_TEXTS = 1000;

/** UTF-16 units in a comment for Perspective's method, which may ask for six scores for each sentence. */
export const MAX_COMMENT = 100_000;

/** Requests that may wait, unless the command line says otherwise. */
export const QUEUE_A_THREAD = 64;
