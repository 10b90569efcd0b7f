// On the page that submits a draft, another item brings other proposals. They replace nothing that has been typed.
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  const { detail } = event as CustomEvent<{ target: Element; shouldSwap: boolean }>;
  if (detail.target.hasAttribute("data-typed")) detail.shouldSwap = false;
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) target.toggleAttribute("data-typed", target.value !== "");
});

// Nor is the form sent with the proposals for the item that was named before.
const item = document.querySelector<HTMLInputElement>("#item");
let proposedFor = item?.value;
let isWaiting = false;

item?.form?.addEventListener("submit", (event) => {
  isWaiting = item.value !== proposedFor;
  if (isWaiting) event.preventDefault();
});

item?.addEventListener("htmx:afterRequest", (event) => {
  const { detail } = event as CustomEvent<{ requestConfig: { formData: FormData }; xhr: XMLHttpRequest }>;
  if (detail.xhr.status === 0 && item.value !== detail.requestConfig.formData.get("item")) return; // replaced by a later one
  proposedFor = String(detail.requestConfig.formData.get("item"));
  if (isWaiting) item.form?.requestSubmit();
});
