import { ensureSyntaxTree, indentService, syntaxTree } from "@codemirror/language";
import type { EditorState, Extension, Text } from "@codemirror/state";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];

export interface Range {
  from: number;
  to: number;
}

/** How long, in milliseconds, a jump may wait for a large file to be parsed. */
const patience = 1000;

function pairsIn(parent: SyntaxNode | null | undefined): SyntaxNode[] {
  let value = parent?.lastChild;
  while (value && (value.name === "Anchored" || value.name === "Tagged" || value.name === "Comment")) {
    value = value.name === "Comment" ? value.prevSibling : value.lastChild;
  }
  return value?.getChildren("Pair") ?? [];
}

function keyOf(pair: SyntaxNode, doc: Text): string {
  const key = pair.getChild("Key");
  return key ? doc.sliceString(key.from, key.to).replace(/^(["'])(.*)\1$/, "$2") : "";
}

/** Where in the entry template each node is written. */
export function nodeRanges(state: EditorState): Map<string, Range> {
  const { doc } = state;
  const tree = ensureSyntaxTree(state, doc.length, patience) ?? syntaxTree(state);
  const child = (parent: SyntaxNode | null | undefined, ...keys: string[]): SyntaxNode | undefined =>
    pairsIn(parent).find((pair) => keys.includes(keyOf(pair, doc)));
  const topology = child(tree.topNode.getChild("Document"), "service_template", "topology_template");
  return new Map(pairsIn(child(topology, "node_templates")).map((pair) => [keyOf(pair, doc), pair]));
}

/** What surrounds a place in the text. It goes by indentation, as text that is being typed seldom parses. */
interface Surroundings {
  /** The keys that lead to it. */
  path: string[];
  /** It is after "key:", and that key ends the path. */
  inValue: boolean;
}

const linePattern = /^([ -]*)(?:["']?([^\s#:"'{[][^#"']*?)["']?:(?=\s|$))?/;

/** Indents a new line like the one above it, and further after a key that awaits its value. */
export function indentation(): Extension {
  return indentService.of((context, position) => {
    const { text } = context.lineAt(position, -1);
    const [matched = "", margin = ""] = linePattern.exec(text) ?? [];
    const opensBlock = matched.endsWith(":") && /^\s*([|>][+-]?\s*)?$/.test(text.slice(matched.length));
    return opensBlock ? margin.length + context.unit : text.search(/\S|$/);
  });
}

export function surroundings(doc: Text, position: number): Surroundings {
  const line = doc.lineAt(position);
  const before = line.text.slice(0, position - line.from);
  const [matched = "", margin = "", key] = linePattern.exec(before) ?? [];
  const inline = [...before.slice(matched.length).matchAll(/([$\w]+):\s/g)].map((match) => match[1]);
  const path = key === undefined ? [...inline] : [key, ...inline];
  let indent = margin.length;
  for (let number = line.number - 1; number > 0 && indent > 0; number--) {
    const [, outer = "", outerKey] = linePattern.exec(doc.line(number).text) ?? [];
    if (outerKey === undefined || outer.length >= indent) continue;
    path.unshift(outerKey);
    indent = outer.length;
  }
  return { path, inValue: key !== undefined || inline.length > 0 };
}
