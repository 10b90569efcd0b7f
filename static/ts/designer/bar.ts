import { toast } from "../app";
import { byId, part } from "./dom";
import type { Editor } from "./editor";
import { views } from "./link";

/** Keeps the header true: whether all is saved, what can be undone, and which view is on. */
export function showBar(editor: Editor): void {
  const { connection, documents } = editor;
  const status = part("status");
  const unsaved = (): boolean => connection.busy || documents.unsaved;

  const showStatus = (): void => {
    const [state, text] = statusOf(editor, unsaved());
    if (status.textContent === text) return;
    status.dataset.state = state;
    status.textContent = text;
  };
  connection.changed.listen(showStatus);
  let trouble = "";
  connection.changed.listen(() => {
    if (connection.trouble && connection.trouble !== trouble) toast(connection.trouble, "danger");
    trouble = connection.trouble;
  });
  documents.edited.listen(showStatus);
  window.addEventListener("beforeunload", (event) => {
    if (unsaved() && connection.state !== "closed") event.preventDefault();
  });

  connection.received.listen(({ type, undo, refusal }) => {
    if (type === "closed") {
      part("closed-reason").textContent = refusal?.message ?? "";
      byId("closed", HTMLDialogElement).showModal();
    }
    if (!undo) return;
    for (const step of ["undo", "redo"] as const) {
      const button = part(step);
      button.ariaDisabled = String(undo[step] === "");
      button.title = undo[step] ? `${button.ariaLabel}: ${undo[step]}` : `Nothing to ${step}`;
    }
  });

  editor.viewChanged.listen(() => {
    for (const view of views) part(`view-${view}`).ariaPressed = String(view === editor.view);
  });
  editor.revised.listen(({ broken }) => {
    part("broken").hidden = !broken;
    part("nothing-yet").hidden = editor.scene.cards.size > 0 || Boolean(broken);
  });
}

function statusOf({ connection }: Editor, unsaved: boolean): [state: string, text: string] {
  const retrying = connection.state === "online" || connection.state === "offline";
  if (retrying && unsaved && connection.trouble) return ["offline", "Not saved yet, keep this tab open"];
  switch (connection.state) {
    case "connecting":
      return ["busy", "Connecting…"];
    case "offline":
      return ["offline", unsaved ? "Offline, your changes are waiting" : "Offline, reconnecting…"];
    case "signed out":
      return ["offline", "Signed out. Sign in again in another tab to go on"];
    case "closed":
      return ["offline", "Closed"];
    case "online":
      return unsaved ? ["busy", "Saving…"] : ["saved", "Saved"];
  }
}
