// Prints what the accurate detector finds.
import { probe } from './accurate-probe.mjs';

probe().then(console.log);
