/** Times are milliseconds unless a table says otherwise, and memory is MiB. `report/tables.js` says what each figure means. */
export type Figure =
  | "kernel"
  | "perCell"
  | "resident"
  | "frame"
  | "first"
  | "compile"
  | "endToEnd"
  | "error"
  | "rmsError"
  | "load"
  | "save"
  | "wasm"
  | "gpu"
  | "peak"
  | "gpuWorking"
  | "gpuAtRest"
  | "median"
  | "p95"
  | "worst"
  | "longestTask"
  | "longestStall";

/** A case that was run. Rows that share `test` and `input` share a table, with a column for each `x`. */
export interface Case {
  test: string;
  input: string;
  contender: string;
  x: number | string;
}

export type Outcome = Partial<Record<Figure, number>> & {
  /** The greatest `error` that counts as a right answer. */
  tolerance?: number;
  note?: string;
  failure?: string;
};

export type Row = Case & Outcome;

/** Runs one case and keeps its row. A failure is recorded in the row, not thrown. */
export type Recorder = (what: Case, run: () => Promise<Outcome>) => Promise<Row>;

export type Sizes = typeof import("./sizes.js").FULL;

export type Suite = (sizes: Sizes, record: Recorder) => Promise<void>;

export interface SuiteResult {
  suite: string;
  seconds: number;
  rows: Row[];
  failure?: string;
}

/** What `runBench` returns, and what `cuda_peers.py` and `native/` write. */
export interface Results {
  machine: string;
  suites: SuiteResult[];
}

export interface BenchOptions {
  /** The suites to run: all by default. */
  suites?: string[];
  /** Sizes that a software adapter gets through. */
  small?: boolean;
  sizes?: Partial<Sizes>;
}

export interface Table {
  title: string;
  head: string[];
  body: string[][];
}

declare global {
  interface Window {
    runBench(options?: BenchOptions): Promise<Results>;
  }
}
