import type { Op, Refusal, Result } from "./protocol";

export const views = ["canvas", "source", "split", "form"] as const;
export type View = (typeof views)[number];

/** One assignment of a requirement: an arrow on the canvas. */
export interface EdgeRef {
  node: string;
  requirement: string;
  index: number;
}

export interface Selected {
  nodes: string[];
  edge?: EdgeRef;
}

/** What the panels that the designer page hosts can see and do. */
export interface DraftLink {
  readonly id: string;
  /** Applies an operation. It rejects with a Refused, which the caller shows. */
  apply(op: Op): Promise<Result>;
  selection(): Selected;
  select(nodes: string[]): void;
  view(): View;
  on(event: "selection" | "revision" | "view", listener: () => void): void;
}

/** The server's no to an operation. */
export class Refused extends Error {
  constructor(readonly detail: Refusal) {
    super(detail.message);
  }
}
