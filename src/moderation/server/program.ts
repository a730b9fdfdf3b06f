// The program of the server's threads. The build keeps it as a file of its own.
import type { DetectOptions } from '../../detector/options.js';
import type { Analysis } from '../../detector/show.js';
import { takeDetectorJobs } from '../pool/detector-jobs.js';
import type { Judge } from './perspective.js';
import { type Call, respond } from './respond.js';

const HELLO = { comment: { text: 'Hello.' }, requestedAttributes: { TOXICITY: {} } };
const FIRST: Call[] = [{ route: 'perspective', body: Buffer.from(JSON.stringify(HELLO)) }];

takeDetectorJobs(FIRST, (calls, { calls: { analyze }, logitsOf, languages }, defaults: DetectOptions) => {
  const judge: Judge = {
    languages,
    async analyze(text, options) {
      const { passages, finish } = analyze(text, options);
      return finish(await logitsOf(passages)) as Analysis;
    },
  };
  return Promise.all(calls.map((call) => respond(judge, call, defaults)));
});
