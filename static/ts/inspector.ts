// The designer's side panel and its Form tab. The server renders both, and says which operation an editor asks for.
import type { DraftLink } from "./designer/link.ts";
import { FormTab } from "./inspector/formtab.ts";
import { Panel } from "./inspector/panel.ts";

let panel: Panel | undefined;

export function mountInspector(host: HTMLElement, draft: DraftLink): void {
  panel = new Panel(host, draft);
}

/** Call it after mountInspector, whose panel edits the field that is picked in the form. */
export function mountFormTab(host: HTMLElement, draft: DraftLink): void {
  if (panel) new FormTab(host, draft, panel);
}
