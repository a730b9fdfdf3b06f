// The process of one suite.
import { skip, Unavailable } from './harness.js';

const name = process.argv[2];
try {
  await import(`./suites/${name}.js`);
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  skip({ work: name, peer: '' }, error.message);
}
