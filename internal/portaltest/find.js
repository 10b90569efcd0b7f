// Returns the first visible element that a selector of page.go names.
(selector) => {
  const visible = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest("[inert]");
  const [, scope, kind, wanted] = /^(?:(.*) >> )?(text|label)=(.*)$/s.exec(selector) ?? [];
  if (!kind) return [...document.querySelectorAll(selector)].find(visible);

  const controls =
    kind === "text"
      ? "a, button, summary, label, [role=button], [role=tab], [role=option], [role=menuitem], [role=treeitem]"
      : "input, select, textarea, [role=textbox]";
  const names = (element) =>
    [
      element.getAttribute("aria-label"),
      ...(kind === "text" ? [element] : [...(element.labels ?? [])]).map((e) => e.innerText ?? e.textContent),
    ].map((name) => name?.replace(/\s+/g, " ").trim() ?? "");
  const candidates = [...document.querySelectorAll(`:is(${scope ?? "dialog:modal, body:not(:has(dialog:modal))"}) :is(${controls})`)].filter(visible);
  return (
    candidates.find((element) => names(element).includes(wanted)) ??
    candidates.find((element) => names(element).some((name) => name.includes(wanted)))
  );
}
