import { html, matches } from "./dom";
import { messageOf } from "./notify";
import type { Point } from "./protocol";

export interface Choice<T> {
  value: T;
  label: string;
  detail?: string | undefined;
  keys?: string | undefined;
  icon?: Node | undefined;
  /** Why it cannot be chosen. */
  refusal?: string | undefined;
}

interface Question<T> {
  title: string;
  choices: Choice<T>[];
  /** Where on the screen to ask; by default, at the top in the middle. */
  at?: Point | undefined;
}

const mostShown = 100;

/** Asks for one of some choices, in a list that narrows as one types. It resolves to undefined if dismissed. */
export function pick<T>({ title, choices, at }: Question<T>): Promise<T | undefined> {
  const input = textBox(title);
  input.placeholder = "Type to search";
  input.role = "combobox";
  input.ariaExpanded = "true";
  input.setAttribute("aria-controls", "chooser-list");
  const list = html("ul", "chooser-list");
  list.id = "chooser-list";
  list.role = "listbox";
  list.ariaLabel = title;
  const dialog = html("dialog", "chooser", html("p", "chooser-title", title), input, list);

  let shown: Choice<T>[] = [];
  let active = 0;
  const activate = (index: number): void => {
    list.children[active]?.setAttribute("aria-selected", "false");
    active = (index + shown.length) % shown.length;
    list.children[active]?.setAttribute("aria-selected", "true");
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  };
  const narrow = (): void => {
    shown = ranked(choices, input.value.trim()).slice(0, mostShown);
    list.replaceChildren(...shown.map(row));
    activate(0);
  };
  narrow();

  return new Promise((resolve) => {
    const choose = (): void => {
      const choice = shown[active];
      if (!choice || choice.refusal) return;
      resolve(choice.value);
      dialog.close();
      dialog.remove();
    };
    const point = (event: MouseEvent): void => {
      const index = event.composedPath().map((target) => [...list.children].indexOf(target as Element));
      if (Math.max(...index) >= 0) activate(Math.max(...index));
    };
    input.addEventListener("input", narrow);
    input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown") activate(active + 1);
      else if (event.key === "ArrowUp") activate(active - 1);
      else if (event.key === "Enter") choose();
      else return;
      event.preventDefault();
    });
    list.addEventListener("pointermove", point);
    list.addEventListener("click", (event) => {
      point(event);
      choose();
    });
    dialog.addEventListener("close", () => {
      resolve(undefined);
    });
    open(dialog, title, at);
  });
}

/** Asks for a name until submit takes it. A refusal is shown below the text, which stays. */
export function askName(title: string, initial: string, at: Point, submit: (name: string) => Promise<unknown>): void {
  const input = textBox(title);
  input.value = initial;
  const refusal = html("p", "chooser-refusal");
  refusal.role = "alert";
  const form = html("form", "", input, refusal);
  const dialog = html("dialog", "chooser chooser-name", form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const name = input.value.trim();
    (name === initial ? Promise.resolve() : submit(name)).then(
      () => {
        dialog.close();
      },
      (error: unknown) => {
        refusal.textContent = messageOf(error);
      },
    );
  });
  open(dialog, title, at);
  input.select();
}

function textBox(label: string): HTMLInputElement {
  const input = html("input", "chooser-input");
  input.ariaLabel = label;
  input.autocomplete = "off";
  input.spellcheck = false;
  return input;
}

function open(dialog: HTMLDialogElement, title: string, at: Point | undefined): void {
  dialog.ariaLabel = title;
  dialog.addEventListener("close", () => {
    dialog.remove();
  });
  dialog.addEventListener("pointerdown", (event) => {
    if (event.target === dialog) dialog.close(); // only the backdrop is not covered by a child
  });
  dialog.classList.toggle("is-anchored", at !== undefined);
  document.body.append(dialog);
  dialog.showModal();
  if (!at) return;
  const edge = 8;
  dialog.style.left = `${Math.max(edge, Math.min(at.x, innerWidth - dialog.offsetWidth - edge))}px`;
  dialog.style.top = `${Math.max(edge, Math.min(at.y, innerHeight - dialog.offsetHeight - edge))}px`;
}

/** The choices that match, the closest first, and those that cannot be chosen last. */
function ranked<T>(choices: Choice<T>[], query: string): Choice<T>[] {
  const rank = ({ label, refusal }: Choice<T>): number => {
    const name = label.toLowerCase();
    const tests = [name === query.toLowerCase(), name.startsWith(query.toLowerCase()), matches(name, query), true];
    return tests.indexOf(true) + (refusal ? tests.length : 0);
  };
  return choices
    .filter(({ label, detail = "" }) => matches(`${label} ${detail}`, query))
    .sort((a, b) => rank(a) - rank(b));
}

function row({ label, detail, keys, icon, refusal }: Choice<unknown>, index: number): HTMLElement {
  const item = html("li", "chooser-choice", icon?.cloneNode(true) ?? "", html("span", "chooser-label", label));
  item.append(html("span", "chooser-detail", refusal ?? detail ?? ""), keys ? html("kbd", "", keys) : "");
  item.id = `chooser-choice-${index}`;
  item.role = "option";
  item.ariaDisabled = String(Boolean(refusal));
  return item;
}
