import type { Editor } from "../designer/editor";
import { bodyOf } from "../form";
import { Changes, closeAdder } from "./changes";
import type { Panel } from "./panel";
import { isPatching } from "./patch";
import { openPicker } from "./picker";
import { editorOf, isLive } from "./sheet";
import { queryOf } from "./subject";

/** Decides when what is typed, chosen or pressed in the panel is to be applied. */
export function watchControls(host: HTMLElement, panel: Panel, draft: Editor): void {
  const changes = new Changes(panel, draft);

  const flush = (editor: HTMLFormElement): void => {
    if (!isPatching && panel.sheet.unsent.includes(editor)) void changes.post(panel.sheet, editor);
  };
  const drop = (editor: HTMLFormElement): void => {
    panel.sheet.unsaved.delete(editor);
    editor.reset();
    panel.refresh();
  };
  const onEditor = <K extends keyof HTMLElementEventMap>(
    type: K,
    listener: (editor: HTMLFormElement, event: HTMLElementEventMap[K]) => void,
  ): void =>
    host.addEventListener(type, (event) => {
      const editor = editorOf(event.target);
      if (editor && panel.sheet.element?.contains(editor)) listener(editor, event);
    });

  onEditor("input", (editor) => panel.sheet.touch(editor));
  onEditor("change", (editor, { target }) => {
    if (!namesEmptyRow(target as Element)) flush(editor);
  });
  onEditor("focusout", (editor, { relatedTarget }) => {
    if (editorOf(relatedTarget) !== editor) flush(editor);
  });
  onEditor("submit", (editor, event) => {
    const button = event.submitter as HTMLButtonElement | null;
    const typing = panel.sheet.unsaved.get(editor);
    if (!button?.hidden) void changes.post(panel.sheet, editor, button?.name ? button.value : undefined);
    // Enter sends again what was refused.
    else if (typing && typing.answered === typing.made) void changes.post(panel.sheet, editor);
    else flush(editor);
  });
  host.addEventListener("submit", (event) => editorOf(event.target) && event.preventDefault());
  onEditor("keydown", (editor, event) => {
    if (event.key !== "Escape" || (isLive(editor) && !panel.sheet.unsaved.has(editor))) return;
    event.stopPropagation();
    drop(editor);
    closeAdder(editor);
  });

  panel.dropped.listen((sheet) => {
    for (const editor of sheet.unsent) {
      if (!editor.isConnected || sheet.element?.inert) void changes.post(sheet, editor);
    }
  });
  window.addEventListener("beforeunload", (event) => {
    if (panel.sheet.unsent.length > 0) event.preventDefault();
  });

  const pick = (anchor: HTMLElement, editor: HTMLFormElement, slot: string): void => {
    const { sheet } = panel;
    openPicker(anchor, {
      load: async (search) => {
        const body = bodyOf(editor);
        body.set("_slot", slot);
        body.set("search", search);
        // A rename that is under way comes first.
        await panel.later(() => Promise.resolve());
        return (await draft.ask("inspector/picker", queryOf(sheet.subject), body)).text();
      },
      choose: (name, value) => changes.post(sheet, editor, undefined, { _slot: slot, [name]: value }),
      takeBack: () => drop(editor),
      press: (button) => changes.press(button, editor),
    });
  };

  host.addEventListener("click", (event) => {
    const control = (event.target as Element).closest<HTMLElement>(
      "[data-op], [data-go], [data-pick], .inspector-adder > summary",
    );
    if (!control) return;
    event.preventDefault();
    const editor = editorOf(control);
    const adder = control.parentElement;
    if (adder instanceof HTMLDetailsElement) {
      adder.open = !adder.open;
      adder.querySelector<HTMLElement>("input[type=text], select")?.focus();
    } else if (control.dataset.pick && editor) pick(control, editor, control.dataset.pick);
    else changes.press(control, editor);
  });
}

/** The name and the value of a map's new row are to be one change. */
function namesEmptyRow(control: Element): boolean {
  const value = control.parentElement?.querySelector<HTMLInputElement>(".slot-entry [type=text]");
  return control.matches(".slot-key") && value?.value === "";
}
