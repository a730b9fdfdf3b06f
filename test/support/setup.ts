// Makes every property test repeatable.
import fc from 'fast-check';

fc.configureGlobal({ seed: 2021 });
