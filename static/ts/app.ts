// What every page shares: htmx, toasts, dialogs, menus, the theme and local times.
import htmx from "htmx.org";

export { htmx };

const toastSeconds = 6;
/** The milliseconds after which a form says what it is waiting for. */
const slowDelay = 700;
/** How long after a finger is lifted its click may come. */
const tapDelay = 30;
let slowTimer = 0;
const svgNamespace = "http://www.w3.org/2000/svg";

/** The nonce that a style element needs in order to pass the Content-Security-Policy. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.nonce ?? "";

/** Returns a Lucide icon. */
export function icon(name: string): SVGSVGElement {
  const use = document.createElementNS(svgNamespace, "use");
  use.setAttribute("href", new URL(`../icons/${name}#icon`, import.meta.url).href);
  const svg = document.createElementNS(svgNamespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

/** Shows a message for a few seconds, and reads it to screen readers. */
export function toast(message: string, tone: "success" | "danger" = "success"): void {
  dismissLater(addToast(message, tone, tone === "danger" ? "circle-alert" : "circle-check"));
}

function addToast(message: string, tone: string, iconName: string): Element {
  const element = document.createElement("div");
  element.className = `toast ${tone}`;
  element.append(icon(iconName), message);
  for (const earlier of document.querySelectorAll("#toasts > .toast")) {
    if (earlier.matches(".success") || earlier.textContent === message) earlier.remove();
  }
  document.getElementById("toasts")?.append(element);
  return element;
}

function dismissLater(element: Element): void {
  setTimeout(() => (element.matches(":hover") ? dismissLater(element) : element.remove()), toastSeconds * 1000);
}

/** The press under way, if any. What moves or is replaced between down and up loses the click. */
let press: Promise<void> | undefined;

document.addEventListener("pointerdown", ({ target, button }) => {
  // A list of options, like a menu, keeps the pointer's release to itself.
  if (button !== 0 || (target instanceof Element && target.closest("select"))) return;
  const listening = new AbortController();
  const released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel", "contextmenu", "keyup"]) {
      addEventListener(type, () => setTimeout(resolve, tapDelay), { signal: listening.signal, capture: true });
    }
  }).then(() => {
    listening.abort();
    if (press === released) press = undefined;
  });
  press = released;
});

/** Settles once no pointer is down. */
export async function stillPointer(): Promise<void> {
  while (press) await press;
}

function setTheme(theme: string): void {
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
  document.cookie = `libretto_theme=${theme}; path=/; max-age=31536000; samesite=lax`;
}

async function copy(source: Element): Promise<void> {
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    toast("Copied.");
  } catch {
    toast("The browser does not allow copying here. The text is selected, so copy it with the keyboard.", "danger");
  }
}

function closeMenus(except: Element | null): void {
  for (const menu of document.querySelectorAll<HTMLDetailsElement>("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

function showLocalTimes(root: Element): void {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll<HTMLTimeElement>("time[datetime]")) {
    time.title = format.format(new Date(time.dateTime));
    if (time.hasAttribute("data-exact")) time.textContent = time.title;
  }
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const control = event.target.closest<HTMLElement>("a, button");
  if (event.detail > 1 && control?.matches(".working")) event.preventDefault();
  closeMenus(control ? null : event.target.closest("details.menu"));
  const { open, copy: source, setTheme: theme } = control?.dataset ?? {};
  if (open) document.querySelector<HTMLDialogElement>(`dialog#${CSS.escape(open)}`)?.showModal();
  if (control?.hasAttribute("data-close")) control.closest("dialog")?.close();
  if (control?.hasAttribute("data-reload")) location.reload();
  if (theme !== undefined) setTheme(theme);
  const copied = source && document.getElementById(source);
  if (copied) void copy(copied);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  stopWorking(); // as the browser stops loading
  document.querySelector<HTMLElement>("details.menu[open] > summary")?.focus();
  closeMenus(null);
});

// The server's message beside a plain field is about what was sent, so it goes when the field is edited.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element) || !target.matches(".field > [aria-invalid]")) return;
  target.removeAttribute("aria-invalid");
  target.removeAttribute("aria-describedby");
  target.parentElement?.querySelector(".field-error")?.classList.add("settled");
});

document.addEventListener("change", (event) => {
  if (event.target instanceof Element) event.target.closest<HTMLFormElement>("form[data-submit]")?.requestSubmit();
});

document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? (event.target as HTMLElement).getAttribute("data-confirm");
    if (question && !confirm(question)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// A post may take long, so its button shows that it is at work. This listens last, when it is certain to be sent.
addEventListener("submit", ({ defaultPrevented, submitter, target }) => {
  const form = target as HTMLFormElement;
  if (defaultPrevented || form.getAttribute("method") !== "post") return;
  stopWorking();
  const button = submitter?.matches(".button") ? submitter : form.querySelector(".button.primary");
  button?.classList.add("working");
  const uploads = [...new FormData(form).values()].some((value) => value instanceof File && value.size > 0);
  const message = submitter?.dataset.working ?? (uploads ? "Sending and reading the file…" : "");
  if (message) slowTimer = setTimeout(() => addToast(message, "working", "loader-circle"), slowDelay);
});

function stopWorking(): void {
  clearTimeout(slowTimer);
  document.querySelector(".toast.working")?.remove();
  document.querySelector(".button.working")?.classList.remove("working");
}

// The Back button may show a page as it was left.
addEventListener("pagehide", stopWorking);

// A form that comes back with its errors is swapped in, whatever its status. A Problem is shown as a toast.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { detail } = event as CustomEvent<{ xhr: XMLHttpRequest; shouldSwap: boolean; isError: boolean }>;
  // What polls can skip a turn.
  if (press && (event.target as Element).matches("[hx-trigger^=every]")) detail.shouldSwap = false;
  if (detail.xhr.status < 400) return;
  const type = detail.xhr.getResponseHeader("Content-Type") ?? "";
  detail.isError = false;
  detail.shouldSwap = detail.xhr.status < 500 && type.startsWith("text/html");
  if (type.includes("json")) {
    toast((JSON.parse(detail.xhr.responseText) as { detail: string }).detail, "danger");
  } else if (!detail.shouldSwap) {
    toast("The server could not answer. Try again.", "danger");
  }
});

document.addEventListener("htmx:sendError", () => toast("The server cannot be reached. Try again.", "danger"));
document.addEventListener("htmx:afterSettle", (event) => showLocalTimes(event.target as Element));

showLocalTimes(document.body);
document.querySelectorAll("#toasts .toast").forEach(dismissLater);
document.querySelector<HTMLElement>("main [aria-invalid=true]")?.focus();
