// Improves the forms that are made from inputs: checks as one types, rows and presets without
// a new page, conditions and steps. The server decides all of it, so the two never disagree.
import { icon, stillPointer, toast } from "./app.ts";

interface Verdict {
  errors: Record<string, string>;
  hidden: string[];
  fields?: string;
}

const checkDelay = 300;
const actionName = "_form";

/** Returns what a form would post, with the value of the button that is pressed. */
export function bodyOf(form: HTMLFormElement, action?: string): FormData | URLSearchParams {
  const data = new FormData(form);
  if (action !== undefined) data.set(actionName, action);
  const entries = [...data];
  if (entries.some(([, value]) => value instanceof File && value.name !== "")) return data;
  // Plain encoding has no limit on the number of parts.
  return new URLSearchParams(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** Fetches, and throws the server's own words if it refuses. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The server cannot be reached. Try again.");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Error(problem.detail ?? "The server could not answer. Try again.");
}

/** Returns the first element of some HTML. */
export function parse(html: string): HTMLElement {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild as HTMLElement;
}

/** Shows why something failed. */
function complain(error: unknown): void {
  toast(error instanceof Error ? error.message : String(error), "danger");
}

/** Returns the elements that belong to a slot itself, and not to one inside it. */
function own<T extends HTMLElement>(slot: Element, selector: string): T[] {
  return [...slot.querySelectorAll<T>(selector)].filter((element) => element.closest("[data-slot]") === slot);
}

function controlsOf(slot: Element): HTMLInputElement[] {
  return own(slot, "input:not([type=hidden], [type=file]), select, textarea");
}

function showError(slot: HTMLElement, message: string): void {
  const [error] = own(slot, "[data-error]");
  if (error && error.textContent !== message) {
    // The room of an error stays when it goes, lest what is below move away from the pointer.
    const room = error.parentElement;
    if (room && error.textContent) room.style.minHeight = `${room.getBoundingClientRect().height}px`;
    error.textContent = message;
  }
  for (const control of controlsOf(slot)) control.ariaInvalid = message ? "true" : null;
}

/** Marks what has been corrected in the list of errors. The list stays, lest the page jump under the pointer. */
function tickOff(list: Element, verdict: Verdict): void {
  for (const item of list.querySelectorAll("li"))
    item.classList.toggle("settled", !verdict.errors[item.dataset.for ?? ""]);
  const left = list.querySelectorAll("li:not(.settled)").length;
  const text = ["All corrected", "1 field needs attention"][left] ?? `${left} fields need attention`;
  const heading = list.querySelector("strong");
  if (!heading || heading.textContent === text) return;
  heading.textContent = text;
  list.querySelector(".notice")?.setAttribute("class", left > 0 ? "notice danger" : "notice success");
  list.querySelector(".icon")?.replaceWith(icon(left > 0 ? "circle-alert" : "circle-check"));
}

class LiveForm {
  private timer = 0;
  private latest = 0;
  private step = 0;
  /** Slots that have been typed in or blamed. Others are not blamed just for being empty. */
  private readonly touched = new Set<string>();

  constructor(private readonly form: HTMLFormElement) {
    this.noteErrors();
    this.showStep(this.firstFaultyStep());
  }

  private get fields(): HTMLElement | null {
    return this.form.querySelector(".form-fields");
  }

  private get sections(): HTMLElement[] {
    return [...this.form.querySelectorAll<HTMLElement>("[data-steps] > .form-section")];
  }

  private slots(root: Element = this.form): HTMLElement[] {
    return [...root.querySelectorAll<HTMLElement>("[data-slot]")];
  }

  private async post(want: "check" | "fields", action?: string): Promise<Verdict> {
    const url = this.form.getAttribute("action") ?? "";
    const init = { method: "POST", headers: { "Libretto-Form": want }, body: bodyOf(this.form, action) };
    const verdict = (await (await request(url, init)).json()) as Verdict;
    await stillPointer();
    return verdict;
  }

  private noteErrors(): void {
    for (const error of this.form.querySelectorAll("[data-error]:not(:empty)")) this.touch(error);
  }

  private touch(inside: Element): void {
    this.touched.add(inside.closest<HTMLElement>("[data-slot]")?.dataset.slot ?? "");
  }

  edited(control: Element, delay: number): void {
    this.touch(control);
    this.dropCheck();
    // A check that fails is not worth a message: submitting checks again.
    this.timer = setTimeout(() => void this.check().catch(() => undefined), delay);
  }

  /** Forgets a check that is due or under way, as its verdict is on values that are gone. */
  private dropCheck(): void {
    clearTimeout(this.timer);
    this.latest++;
  }

  private async check(): Promise<void> {
    const turn = this.latest;
    const verdict = await this.post("check");
    if (turn === this.latest) this.show(verdict);
  }

  private show(verdict: Verdict): void {
    for (const slot of this.slots()) {
      const name = slot.dataset.slot ?? "";
      const filled = controlsOf(slot)[0]?.value || slot.querySelector(".slot-row, .slot-group");
      showError(slot, this.touched.has(name) || filled ? (verdict.errors[name] ?? "") : "");
      slot.toggleAttribute("data-inapplicable", verdict.hidden.includes(name));
    }
    const list = this.form.querySelector(".form-errors");
    if (list) tickOff(list, verdict);
  }

  /** Has the server do what a button asks, and shows the fields that it sends. */
  async act(action: string): Promise<void> {
    const old = this.fields;
    if (!old || old.inert) return;
    this.dropCheck();
    const answer = this.post("fields", action);
    // What was typed from now on would go with the old fields.
    old.inert = true;
    try {
      const verdict = await answer;
      const fresh = parse(verdict.fields ?? "");
      const advanced = fresh.querySelector<HTMLDetailsElement>("details.form-section");
      if (advanced) advanced.open ||= old.querySelector("details.form-section[open]") !== null;
      old.replaceWith(fresh);
      if (/^(remove|up|down):/.test(action)) this.touched.clear();
      this.noteErrors();
      this.showStep(this.firstFaultyStep() >= 0 ? this.firstFaultyStep() : this.step);
      this.show(verdict);
      focusAfter(action, fresh, fresh.querySelector("[data-notice], [autofocus]"));
    } finally {
      old.inert = false;
    }
  }

  private firstFaultyStep(): number {
    return this.sections.findIndex((section) => section.querySelector("[data-error]:not(:empty)"));
  }

  showStep(wanted = this.step): void {
    const sections = this.sections;
    const step = sections[wanted] ? wanted : 0;
    this.step = step;
    for (const [i, section] of sections.entries()) section.hidden = i !== step;
    for (const button of this.form.querySelectorAll<HTMLElement>("[data-step]")) {
      button.ariaCurrent = Number(button.dataset.step) === step ? "step" : null;
    }
    for (const button of this.form.querySelectorAll<HTMLElement>("[data-turn]")) {
      button.hidden = !sections[step + Number(button.dataset.turn)];
    }
    this.form.classList.toggle("has-next-step", this.hasNextStep);
  }

  get hasNextStep(): boolean {
    return this.step < this.sections.length - 1;
  }

  reveal(element: Element): void {
    const step = this.sections.findIndex((section) => section.contains(element));
    if (step >= 0) this.showStep(step);
  }

  /** Goes a step back, or on if nothing in this one is wrong. */
  async turn(by: number): Promise<void> {
    const section = this.sections[this.step];
    if (by > 0) {
      this.dropCheck();
      for (const slot of this.slots(section)) this.touch(slot);
      this.show(await this.post("check"));
      if (section.querySelector("[data-error]:not(:empty)")) {
        section.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
        return;
      }
    }
    this.showStep(this.sections.indexOf(section) + by);
    this.sections[this.step].focus();
  }
}

/** Puts the focus where the keyboard would want to go on after a button of the form. */
export function focusAfter(action: string, fresh: HTMLElement, target: HTMLElement | null): void {
  const slot = target?.closest("[data-slot]");
  const verb = action.slice(0, action.indexOf(":"));
  const button = (root: Element | null | undefined, value: string) =>
    root?.querySelector<HTMLElement>(`button[value="${CSS.escape(value)}"]:enabled`);
  const next =
    verb === "add"
      ? slot?.querySelector<HTMLElement>("input:not([type=hidden]), select, textarea")
      : button(slot, `${verb}:${slot?.getAttribute("data-slot")}`);
  (next ?? target ?? button(fresh, action))?.focus();
}

const live = new WeakMap<HTMLFormElement, LiveForm>();

/** Returns the live form that an element is in, which it starts if need be. */
export function liveFormOf(target: EventTarget | null): LiveForm | undefined {
  const form = target instanceof Element ? target.closest<HTMLFormElement>("form[data-form]") : null;
  if (!form) return undefined;
  if (!live.has(form)) live.set(form, new LiveForm(form));
  return live.get(form);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("[data-slot]") || target.matches("[type=file]")) return;
  liveFormOf(target)?.edited(target, target.matches("select, [type=checkbox], [type=radio]") ? 0 : checkDelay);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches(".form-fields [type=file]")) return;
  liveFormOf(target)
    ?.act(target.closest(".form-load") ? "load:" : "read:")
    .catch(complain);
});

document.addEventListener("submit", (event) => {
  const form = liveFormOf(event.target);
  const button = event.submitter;
  if (!form || !(button instanceof HTMLButtonElement)) return;
  if (button.name === actionName) {
    event.preventDefault();
    form.act(button.value).catch(complain);
  } else if (button.ariaHidden && form.hasNextStep) {
    event.preventDefault();
    form.turn(1).catch(complain);
  } else {
    // A browser would post half a date as none.
    const dates = button.form?.querySelectorAll<HTMLInputElement>("[type=datetime-local]") ?? [];
    if (![...dates].every((date) => !date.checkVisibility() || date.reportValidity())) event.preventDefault();
  }
});

document.addEventListener("click", ({ target }) => {
  const form = liveFormOf(target);
  const control = form && (target as Element).closest<HTMLElement>("[data-step], [data-turn], .form-errors a");
  if (!form || !control) return;
  const { step, turn } = control.dataset;
  if (step) form.showStep(Number(step));
  if (turn) form.turn(Number(turn)).catch(complain);
  const blamed = document.getElementById(control.closest("li")?.dataset.for ?? "");
  if (blamed) form.reveal(blamed);
});

// The arrow keys count, as in a browser's own box for numbers.
document.addEventListener("keydown", (event) => {
  const by = { ArrowUp: 1n, ArrowDown: -1n }[event.key];
  const box = event.target;
  if (!by || !(box instanceof HTMLInputElement) || !box.hasAttribute("data-number")) return;
  if (!/^\s*(-?\d+)?\s*$/.test(box.value)) return;
  event.preventDefault();
  box.value = String(BigInt(box.value) + by);
  box.dispatchEvent(new Event("input", { bubbles: true }));
});

document.querySelectorAll("form[data-form]").forEach(liveFormOf);
