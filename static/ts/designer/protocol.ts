// The messages of the live connection. designer/protocol.go and views/canvas/scene.go define them.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  w: number;
  h: number;
}

/** An operation of designer/edit. */
export interface Op {
  op: string;
  [field: string]: unknown;
}

export interface Result {
  revision: number;
  summary?: string;
  created?: string[];
  text?: string;
  note?: string;
}

export interface Refusal {
  code: string;
  message: string;
}

export interface DraftFile {
  name: string;
  text: string;
  binary?: boolean;
}

export interface TextUpdate {
  file: string;
  clientID: string;
  changes: unknown;
}

/** What an editor shows the others of itself. */
export interface Presence {
  nodes?: string[];
  arrow?: string | undefined;
  pointer?: Point | undefined;
  cursor?: { file: string; anchor: number; head: number } | undefined;
}

export interface Peer {
  client: string;
  name: string;
  presence?: unknown;
}

export interface Card extends Box {
  id: string;
  host: string;
  title: string;
  type: string;
  /** In words, for screen readers. */
  description: string;
  pinned: boolean;
  /** Stands for a requirement, and has the id of that arrow. */
  dangling: boolean;
  requirements?: string[];
  /** Absent if the card has only moved. */
  svg?: string;
}

export interface Arrow {
  id: string;
  from: string;
  to: string;
  requirement: string;
  index: number;
  route: Point[];
  line: string;
  label: string;
}

export interface Problem {
  severity: "error" | "warning";
  file: string;
  line: number;
  column: number;
  message: string;
  node?: string;
  fixes?: { label: string; op: Op }[];
}

/** What a template imports. One with a path is a file that the draft should have. */
export interface Import {
  path?: string;
  url?: string;
  profile?: string;
}

export interface Rename {
  kind: string;
  from: string;
  to: string;
}

/** All of the picture, or what has changed in it. An absent list of problems is unchanged. */
export interface SceneUpdate {
  whole?: boolean;
  cards?: Card[];
  arrows?: Arrow[];
  goneCards?: string[];
  goneArrows?: string[];
  renamed?: Rename[];
  problems?: Problem[];
  missing?: Import[];
  broken?: boolean;
  /** Changes whenever the palette would. */
  palette: string;
}

export interface Message {
  type: "welcome" | "resumed" | "change" | "done" | "refused" | "stale" | "presence" | "left" | "closed";
  id?: number;
  revision?: number;
  entry?: string;
  files?: DraftFile[];
  removed?: string[];
  updates?: TextUpdate[];
  view?: SceneUpdate;
  undo?: { undo: string; redo: string };
  peers?: Peer[];
  result?: Result;
  refusal?: Refusal;
}
