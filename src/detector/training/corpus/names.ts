// People's given names and surnames from many countries. scripts/write-names.mjs takes them from Faker (MIT).
import { hashOf } from '../../../datasets/public/ratings.js';
import names from './names.json';

const inFifths = (...fifths: number[]): string[] => names.filter((name) => fifths.includes(hashOf(name) % 5));

/** No name is in two parts, so that false alarms are measured on names that training never put in. */
export const NAMES = { train: inFifths(0, 1, 2), dev: inFifths(3), test: inFifths(4) };
