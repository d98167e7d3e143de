// What passes between Python (transform/) and the worker.

/** An ESTree node with `start` and `end` offsets and a `parent`. */
export type Node = any;

/** A line from 1 and a column from 0, in UTF-16 units. */
export type Position = [line: number, column: number];

/** Code, and the way back from an offset in it to one in the text that it was made from. */
export interface Stage {
  code: string;
  back(offset: number): number;
}

/** Set where the app's own code runs. Paths are absolute. */
export interface ConfigRequest {
  project: string;
  file: string;
  /** The platform that Babel's config is told of. */
  target: string;
  /** Set for an Expo app. */
  expo?: { routerRoot: string; baseUrl: string; supportsReactCompiler: boolean };
}

/** From metro_config/node_calls.py. Other paths in it are as places.cjs describes. */
export interface AppRequest {
  project: string;
  file: string;
  /** The workspace's folder, from the project's. */
  root: string;
  platform: string;
}

export interface ResolveHookRequest extends AppRequest {
  config: string;
  imports: [specifier: string, isImport: boolean][];
  answers: [question: unknown[], answer: [kind: string, path: string] | null][];
  sourceExts: string[];
  assetExts: string[];
  mainFields: string[];
  conditions: string[];
  packageExports: boolean;
}

export interface BabelRequest {
  /** Indexes of the only plugins to run, which leaves types and syntax to SWC. Null runs all. */
  plugins: number[] | null;
  /** Whether to add React Native's preset, which the config does not name. */
  addPreset: boolean;
  /** Set where all platforms share the result, so that nothing else of the config may run. */
  sharedAs: string | null;
}

export interface CompileRequest extends ConfigRequest {
  kind: "module" | "script";
  language: "js" | "ts" | "tsx";
  node: boolean;
  /** The file is one of SWC's helpers. */
  helper: boolean;
  /** The file is the app's own, so it gets checks that published packages have passed. */
  firstParty: boolean;
  minify: boolean;
  inlineRequires: boolean;
  /** Also gives the file as an ES module, for tree shaking. */
  joinable?: boolean;
  /** In place of Metro's list of specifiers that are not inlined. */
  neverInlined?: string[];
  /** Whatever is named `Platform` is React Native's, as Expo has it. */
  anyPlatform?: boolean;
  /** The value of `Platform.OS`, for a file that may use it. */
  platform?: string;
  /** Dotted names, and the expressions that replace them. */
  define?: Record<string, string>;
  /** Removes `console` calls, but for these methods. */
  keepConsole?: string[];
  codegen?: boolean;
  babel?: BabelRequest;
}

export type DependencyKind = "import" | "require" | "weak" | "context" | "helper";

/** What a placeholder in the code stands for. It counts only if it outlives dead code. */
export type Mark =
  | { type: "dependency"; specifier: string; kind: DependencyKind; optional: boolean; at: number }
  | { type: "name"; specifier: string; name: string }
  | { type: "global"; name: string }
  | { type: "computed"; at: number }
  | { type: "error"; message: string; at: number };
