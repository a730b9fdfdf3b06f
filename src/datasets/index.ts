// The public readers and writers.
export { pairPredictions, readPredictions } from './predictions.js';
export { type DataName, type FetchDataOptions, fetchData } from './public/download.js';
export { readDataset, streamDataset } from './read.js';
export type { DatasetFormat, DatasetRow, DatasetSource, OffsetUnit, ReadOptions, WriteOptions } from './types.js';
export { formatDataset, writeDataset } from './write.js';
