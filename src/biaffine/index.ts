// The public names of biaffine decoding.
export { BiaffineSpanDecoder, type BiaffineSpanDecoderOptions } from './decoder.js';
