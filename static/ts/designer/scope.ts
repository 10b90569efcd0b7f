import { Refused } from "./connection";
import { byId } from "./dom";
import type { Op, Result } from "./protocol";

/**
 * Applies an operation. If it touches a value that is shared through an anchor, the person is asked
 * how far it is to go, and there is no result if they think better of it.
 */
export async function withScope(op: Op, apply: (op: Op) => Promise<Result>): Promise<Result | undefined> {
  try {
    return await apply(op);
  } catch (error) {
    if (!(error instanceof Refused && error.detail.code === "shared")) throw error;
    const dialog = byId("scope", HTMLDialogElement);
    dialog.returnValue = "";
    dialog.showModal();
    await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
    return dialog.returnValue ? apply({ ...op, scope: dialog.returnValue }) : undefined;
  }
}
