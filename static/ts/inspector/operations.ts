import type { DraftLink } from "../designer/link.ts";
import type { Op, Refusal, Result } from "../designer/protocol.ts";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** Reads JSON so that an integer above 2^53 is written again with all its digits. */
export function parseExactly<T>(text: string): T {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context?.source ?? "") : value,
  ) as T;
}

type Scope = "this" | "all";

function scoped(op: Op, scope: Scope): Op {
  const inner = (op as { ops?: Op[] }).ops;
  return { ...op, scope, ops: inner?.map((each) => scoped(each, scope)) };
}

/** Asks where a value that is shared through an anchor is to change. */
function askScope(): Promise<Scope | ""> {
  const dialog = document.querySelector<HTMLDialogElement>("#inspector-scope");
  if (!dialog) return Promise.resolve("");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue as Scope | ""), { once: true });
  });
}

/** Applies an operation. It gives no result if the person is asked about it and thinks better of it. */
export async function apply(draft: DraftLink, op: Op): Promise<Result | undefined> {
  try {
    return await draft.apply(op);
  } catch (error) {
    const refusal = (error as { detail?: Refusal }).detail;
    if (refusal?.code !== "shared") throw error;
    const scope = await askScope();
    return scope ? draft.apply(scoped(op, scope)) : undefined;
  }
}
