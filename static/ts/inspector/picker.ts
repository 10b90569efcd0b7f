import { notify } from "../designer/notify";
import { parse } from "../form";

/** Where a picker gets its content, and what it does with a choice. */
interface PickerSource {
  load(search: string): Promise<string>;
  /** Gives the reason if the choice cannot be made. */
  choose(name: string, value: string): Promise<string | undefined>;
  takeBack(): void;
  press(button: HTMLElement): void;
}

const margin = 8;

/** Opens, beside a button, the list of what can stand in its field. */
export function openPicker(anchor: HTMLElement, source: PickerSource): void {
  const picker = document.createElement("dialog");
  picker.className = "picker";
  picker.ariaLabel = anchor.ariaLabel ?? anchor.title;
  let latest = 0;
  let searching = Promise.resolve();

  async function search(text: string): Promise<void> {
    const turn = ++latest;
    const list = parse(await source.load(text)).querySelector(".picker-list");
    if (list && turn === latest) picker.querySelector(".picker-list")?.replaceWith(list);
  }

  picker.addEventListener("close", () => picker.remove());
  picker.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.type === "search")) return;
    searching = search(target.value);
    searching.catch(notify);
  });
  picker.addEventListener("click", ({ target }) => {
    const choice = (target as Element).closest<HTMLElement>("[data-function], [data-op]");
    // A click on the backdrop reaches the dialog itself.
    if (choice || target === picker) picker.close();
    if (choice?.dataset.op) source.press(choice);
    else if (choice) void source.choose("_function", choice.dataset.function ?? "");
  });
  picker.addEventListener("submit", async (event) => {
    event.preventDefault();
    const box = picker.querySelector<HTMLInputElement>(".picker-text input");
    const problem = box && (await source.choose(box.name, box.value));
    if (!problem) picker.close();
    if (!problem || !picker.open) return;
    source.takeBack();
    picker.querySelector(".field-error")?.replaceChildren(problem);
  });
  picker.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the canvas has shortcuts for the same keys
    const stops = [...picker.querySelectorAll<HTMLElement>("[type=search], .picker-list button:enabled")];
    const at = stops.indexOf(event.target as HTMLElement);
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && stops[at]?.matches("[type=search]")) {
      event.preventDefault();
      // The first match of what was typed, which may still be on its way, and never an action such as "Remove".
      const first = () => picker.open && picker.querySelector<HTMLElement>(".picker-list h3 + button")?.click();
      searching.then(first, () => undefined);
    } else if (by && at >= 0) {
      event.preventDefault();
      stops[at + by]?.focus();
    }
  });

  source
    .load("")
    .then((html) => {
      picker.append(parse(html));
      document.body.append(picker);
      picker.showModal();
      const { bottom, right } = anchor.getBoundingClientRect();
      picker.style.top = `${Math.max(margin, Math.min(bottom + margin / 2, innerHeight - picker.offsetHeight - margin))}px`;
      picker.style.left = `${Math.max(margin, right - picker.offsetWidth)}px`;
    })
    .catch(notify);
}
