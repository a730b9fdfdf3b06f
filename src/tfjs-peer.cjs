// Stands for @tensorflow/tfjs in the built package under Node, so that its absence is an error with the remedy.
// Inside `try`, it is no error to a bundler either.
try {
  module.exports = require('@tensorflow/tfjs');
} catch (cause) {
  if (cause.code !== 'MODULE_NOT_FOUND') throw cause;
  throw new Error('toxspan/tfjs needs @tensorflow/tfjs. Run: npm install @tensorflow/tfjs', { cause });
}
