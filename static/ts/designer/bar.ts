import { toast } from "../app";
import { byId, closest, part } from "./dom";
import { type Editor, views } from "./editor";

/** Keeps the header true: whether all is saved, what can be undone, and which view is on. */
export function showBar(editor: Editor): void {
  const { connection } = editor;
  const status = part("status");

  editor.progressed.listen(() => {
    const [state, text] = statusOf(editor);
    if (status.textContent === text) return;
    status.dataset.state = state;
    status.textContent = text;
  });
  let trouble = "";
  connection.changed.listen(() => {
    if (connection.trouble && connection.trouble !== trouble) toast(connection.trouble, "danger");
    trouble = connection.trouble;
  });
  // A link that is followed straight from a box waits for what was typed there.
  editor.page.addEventListener("click", (event) => {
    const link = closest(event, ".designer-bar :is(a, form > button)");
    if (!link || !editor.unsaved || connection.state !== "online" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    void editor.saved().then(() => link.click());
  });
  window.addEventListener("beforeunload", (event) => {
    if (editor.unsaved && connection.state !== "closed") event.preventDefault();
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

function statusOf({ connection, unsaved }: Editor): [state: string, text: string] {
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
