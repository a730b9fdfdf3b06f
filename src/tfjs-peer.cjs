// Stands for @tensorflow/tfjs in the built package under Node, so that its absence is an error with the remedy.
try {
  require.resolve('@tensorflow/tfjs');
} catch (cause) {
  throw new Error('toxspan/tfjs needs @tensorflow/tfjs. Run: npm install @tensorflow/tfjs', { cause });
}
module.exports = require('@tensorflow/tfjs');
