// Scrolls the element that find returns into view, and returns its middle.
// With guard, a click that comes when the element is no longer there does nothing,
// and window.missedClick() then tells whether the click has to be made again.
(find, guard) => {
  const element = find();
  if (!element || element.disabled) return null;
  if (!element.ownerSVGElement) element.scrollIntoView({ block: "nearest", inline: "nearest" });
  const box = element.getBoundingClientRect();
  const centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  window.missedClick?.();
  if (!guard) return centre;

  const watching = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { capture: true, signal: watching.signal });
  let astray = false;
  let awaited;
  on("pointerdown", ({ clientX: x, clientY: y }) => {
    const now = find();
    const at = now?.getBoundingClientRect();
    astray = !at || x < at.left - 1 || x > at.right + 1 || y < at.top - 1 || y > at.bottom + 1;
    // These act on the click itself, which they do not get if they move while the button is down.
    awaited = now?.matches("a[href], button:not([role]), summary") ? now : undefined;
  });
  on("click", (event) => {
    if (!astray && event.composedPath().includes(awaited)) awaited = undefined;
  });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    on(type, (event) => {
      if (!astray) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  window.missedClick = () => {
    watching.abort();
    delete window.missedClick;
    return astray || (awaited !== undefined && find() !== undefined);
  };
  return centre;
}
