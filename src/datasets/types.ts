// What the readers and writers exchange, and their options.
import type { ToxspanError } from '../common/errors.js';
import type { Span, Token } from '../spans/types.js';
import type { Scheme } from '../tagging/schemes.js';

export const READ_FORMATS = ['csv', 'jsonl', 'conll', 'conllu', 'brat', 'semeval', 'text'] as const;
export const WRITE_FORMATS = ['csv', 'jsonl', 'conll', 'semeval'] as const;
export const OFFSET_UNITS = ['utf16', 'codepoints'] as const;

/**
 * `semeval` is the task's submission lines; `text` is one text a line.
 * @useDeclaredType
 */
export type DatasetFormat = (typeof READ_FORMATS)[number];

/**
 * What `start` and `end` count in a file.
 * @useDeclaredType
 */
export type OffsetUnit = (typeof OFFSET_UNITS)[number];

/** The path of a file or folder, or bytes such as `process.stdin`. They are UTF-8, and may be gzipped. */
export type DatasetSource = string | AsyncIterable<Uint8Array>;

/** @inline */
export type Warn = (message: string) => void;

/** One record. Its offsets are UTF-16 indices, whatever the file counted in. */
export interface DatasetRow {
  text: string;
  spans?: Span[];
  /** The spans that a record had before `spans` were predicted for it. */
  goldSpans?: Span[];
  tokens?: Token[];
  /**
   * The record's other columns or keys. CoNLL's are named `column_2` and so on, and CoNLL-U's `lemma`, `upos` and so on.
   * Whole numbers too long for a `number` are bigints. A field named like a key of ours is written as `text_2` or the like.
   */
  fields?: Record<string, unknown>;
  /** Reads like `train.csv, line 7`. */
  place?: string;
}

/** The options of the data readers. */
export interface ReadOptions {
  /**
   * If left out, the extensions `.csv`, `.jsonl`, `.ndjson`, `.json`, `.conll`, `.conllu`, `.ann`, `.bio`, `.iob` and
   * `.iob2` settle it. For any other name, the first lines do.
   */
  format?: DatasetFormat;
  /** A column or key, `text` if left out. Letter case, spaces, `_` and `-` do not count. In CoNLL, a column number from 1. */
  textColumn?: string;
  /** A column or key, `spans` if left out. In CoNLL, column numbers from 1, such as `3,4`. */
  spansColumn?: string;
  /** Columns or keys whose values become the tokens' `attributes`, such as `2,3` in CoNLL or `pos_tags` in JSON. */
  featureColumns?: string;
  /** What `start` and `end` count in records that do not say. It does not override an annotation tool's known unit. */
  offsets?: OffsetUnit;
  /** The names of tags that are given as numbers, in order. Taken from a `dataset_info.json` beside the file if left out. */
  tagNames?: readonly string[];
  /**
   * Keeps only this person's annotations from a tool's export: `completed_by` or `annotator` in Label Studio,
   * `_annotator_id` or `_session_id` in Prodigy, and `user` in early doccano. `first` keeps one annotation of each text, and `all`
   * every one. If it is left out, a text that was labelled twice is an error.
   */
  annotator?: string;
  /** Called once for each kind of doubt. `console.warn` if left out. */
  onWarning?: Warn;
  /** Called with each bad row's error, in place of throwing it; the row is skipped. A spoilt file still throws. */
  onBadRow?: (error: ToxspanError) => void;
  /** Called as bytes are read. A stream has no total. */
  onProgress?: (bytes: number, total?: number) => void;
}

/** The options of `writeDataset` and `formatDataset`. */
export interface WriteOptions {
  /** If left out, `writeDataset` tells it from the file's name. */
  format?: (typeof WRITE_FORMATS)[number];
  /** For CoNLL; `BIO` if left out. */
  scheme?: Scheme;
  /** For CoNLL: rows that were read from CoNLL keep their columns, and their `spans` are added after those. */
  keepColumns?: boolean;
  /** For JSON Lines; `utf16` if left out. */
  offsets?: OffsetUnit;
  /** Called for each kind of thing that the format cannot hold. `console.warn` if left out. */
  onWarning?: Warn;
  /** Called with the error of each row that cannot be written, in place of throwing it; the row is left out. */
  onBadRow?: (error: ToxspanError) => void;
}

/** For a command that writes where it reads. */
export interface Rewriting {
  /** The name of a file in the folder that is not read. */
  except?: string;
  /** Called with what the rows do not hold, and nobody is warned of, such as comments. */
  onLoss?: (what: string) => void;
}

/** What a format's reader is given. Its errors start with the place. */
export interface ReadContext extends ReadOptions, Rewriting {
  /** The columns that must be there. Predictions may come without their texts, and texts without spans. */
  needs: { text: boolean; spans: boolean };
  /** Warns the first time that each `doubt` comes up. */
  warn(place: string, doubt: string): void;
  /** Counts a row, for a warning once all is read. */
  count(what: string): void;
  /** What the whole source has held so far, in the counts and in the records of annotation tools. */
  seen: {
    counts: Map<string, { rows: number; first: string }>;
    /** The quotations that are not in their texts, and the first of them. */
    unplaced?: { count: number; place: string; words: string };
    /** That of the latest record. */
    place: string;
    /** Each labelled text, with who labelled it. */
    tasks: Map<string, string | undefined>;
    annotators: Set<string>;
    wantedAnnotator: boolean;
    rows: number;
    spans: number;
    /** While predictions are read: the lines of the gold row that is next. */
    gold?: WrittenLine[];
  };
  /** The file that is being read, unless it is a stream. */
  path?: string;
  /** Reads one row, and puts any `place` before its error. Gives nothing if `onBadRow` takes that error. */
  attempt<T>(place: string | undefined, read: () => T): T | undefined;
}

/** A token's line in a CoNLL file. */
export interface WrittenLine {
  text: string;
  cells: string[];
}

/** A record whose offsets are not yet checked or converted, since that takes the text, which predictions may lack. */
export interface RawRow {
  text?: string;
  spans?: unknown;
  goldSpans?: unknown;
  tokens?: unknown;
  /** One for each token. */
  lines?: WrittenLine[];
  unit?: OffsetUnit;
  /** The gold row that a submission line names. */
  index?: number;
  /** Whether its annotator has been looked at. */
  admitted?: boolean;
  fields: Record<string, unknown>;
  place: string;
}

/** @inline */
export type Rows = Iterable<DatasetRow> | AsyncIterable<DatasetRow>;

/** Turns rows into text, one at a time. */
export interface RowWriter {
  /** Sees every row before the first is written, where the rows can be read twice. */
  survey?(row: DatasetRow): void;
  write(row: DatasetRow, index: number): string;
  /** Gives what stands above the rows, once: after the first is written, or at the end if none is. */
  header?(): string;
}

/** Counts a row that loses something in this format. */
export type Lose = (what: string) => void;
