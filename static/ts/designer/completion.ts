import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import type { Editor } from "./editor";
import { surroundings } from "./outline";

interface Suggestion {
  text: string;
  key?: boolean;
  detail?: string;
}

/** Completes keys, types and names with what the server knows of the template. */
export function completions(editor: Editor, file: string): CompletionSource {
  return async (context) => {
    const typed = context.matchBefore(/[\w$][\w$.:-]*/);
    const from = typed?.from ?? context.pos;
    const afterKey = context.matchBefore(/: /) !== null;
    if (!(typed || afterKey || context.explicit) || context.matchBefore(/(^|\s)#.*/)) return null;
    const { path, inValue } = surroundings(context.state.doc, from);
    const question = [["file", file], ["in", inValue ? "value" : "key"], ...path.map((key) => ["path", key])];
    // While offline there is nothing to suggest, which is no reason to interrupt.
    const answer = await editor.ask("completions", question).catch(() => undefined);
    const suggestions = ((await answer?.json()) ?? []) as Suggestion[];
    return { from, options: suggestions.map(option), validFor: /^([\w$.:-]*[\w$.-])?$/ };
  };
}

function option({ text, key, detail }: Suggestion): Completion {
  return { label: text, detail, apply: key ? `${text}: ` : text };
}
