import { onRetry } from "../designer/dom";
import type { Editor } from "../designer/editor";
import { liveFormOf, parse } from "../form";
import type { Panel } from "./panel";
import { patch } from "./patch";
import { nothing } from "./subject";

const fields = ".form-rows > [data-slot]";

/** Returns the input that a field at the top of the form stands for. */
function inputOf(field: HTMLElement): string {
  return new URLSearchParams(`name=${field.dataset.slot?.slice("in.".length)}`).get("name") ?? "";
}

/** Shows the consumer's form as the draft changes. The field that has the focus is edited in the panel. */
export class FormTab {
  private latest = 0;

  constructor(
    private readonly host: HTMLElement,
    private readonly draft: Editor,
    private readonly panel: Panel,
  ) {
    const refresh = () =>
      void this.refresh().catch(() => {
        host.dataset.state = "failed"; // this shows only in place of a form that has yet to come
      });
    onRetry(host, refresh);
    draft.viewChanged.listen(refresh);
    draft.revised.listen(refresh);
    draft.viewChanged.listen(() => draft.view === "form" && panel.show(nothing));
    panel.turned.listen(() => this.mark());
    host.addEventListener("focusin", (event) => this.pick(event.target as Element));
    host.addEventListener("click", (event) => this.pick(event.target as Element));
    // A preview orders nothing.
    host.addEventListener("submit", (event) => event.preventDefault());
    refresh();
  }

  private async refresh(): Promise<void> {
    if (this.draft.view !== "form") return;
    const turn = ++this.latest;
    const fresh = parse(await (await this.draft.ask("form")).text());
    if (turn !== this.latest) return;
    const old = this.host.querySelector<HTMLElement>(".form-tab");
    if (old) patch(old, fresh);
    else this.host.replaceChildren(fresh);
    liveFormOf(this.host.querySelector("form"))?.showStep();
    this.mark();
  }

  private get picked(): string | null {
    const { kind, name } = this.panel.sheet.subject;
    return kind === "input" ? name : null;
  }

  private pick(target: Element): void {
    const field = target.closest<HTMLElement>(fields);
    if (field) this.panel.show({ ...nothing, kind: "input", name: inputOf(field) });
  }

  private mark(): void {
    for (const field of this.host.querySelectorAll<HTMLElement>(fields)) {
      const isPicked = inputOf(field) === this.picked;
      field.classList.toggle("picked", isPicked);
      if (!isPicked || this.draft.view !== "form") continue;
      liveFormOf(field)?.reveal(field);
      field.closest("details")?.toggleAttribute("open", true);
      if (!field.matches(":hover")) field.scrollIntoView({ block: "nearest" });
    }
  }
}
