import type { Rename } from "../designer/protocol";
import type { Selected } from "../designer/selection";

/** What a panel is about, as designer/inspector defines it. */
export interface Subject {
  kind: string;
  name: string;
  part: string;
  index: string;
}

/** Stands for the template or, in the Form view, for the form. */
export const nothing: Subject = { kind: "", name: "", part: "", index: "0" };

export function parseSubject(query = ""): Subject {
  return { ...nothing, ...Object.fromEntries(new URLSearchParams(query)) };
}

export function queryOf({ kind, name, part, index }: Subject): string {
  return new URLSearchParams({ kind, name, part, index }).toString();
}

export function same(a: Subject, b: Subject): boolean {
  return queryOf(a) === queryOf(b);
}

export function subjectOf({ nodes: [node], edge }: Selected): Subject {
  if (edge) return { kind: "requirement", name: edge.node, part: edge.requirement, index: String(edge.index) };
  return node === undefined ? nothing : { ...nothing, kind: "node", name: node };
}

export function afterRename(subject: Subject, { kind, from, to }: Rename): Subject {
  const owner = ["requirement", "operation"].includes(subject.kind) ? "node" : subject.kind;
  return owner === kind && subject.name === from ? { ...subject, name: to } : subject;
}
