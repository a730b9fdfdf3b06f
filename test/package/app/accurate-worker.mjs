// The accurate detector in a web worker.
import { probe } from './accurate-probe.mjs';

probe().then(postMessage);
