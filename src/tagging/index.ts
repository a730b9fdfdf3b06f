export { convertTags, type OnInvalid, tagsToSpans, tagsToTokenSpans } from './decode.js';
export { spansToTags, tokenSpansToTags } from './encode.js';
export { type Scheme, schemeTags } from './schemes.js';
