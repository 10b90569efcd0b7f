import type { Box, Point } from "./protocol";

/** These two are as in designer/diagram. */
export const gridStep = 8;
export const headerHeight = 56;

export function snap(n: number): number {
  return Math.round(n / gridStep) * gridStep;
}

export function contains(box: Box, p: Point): boolean {
  return p.x >= box.x && p.x <= box.x + box.w && p.y >= box.y && p.y <= box.y + box.h;
}

export function encloses(outer: Box, inner: Box): boolean {
  return contains(outer, inner) && contains(outer, { x: inner.x + inner.w, y: inner.y + inner.h });
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x <= b.x + b.w && b.x <= a.x + a.w && a.y <= b.y + b.h && b.y <= a.y + a.h;
}

export function grow(box: Box, margin: number): Box {
  return { x: box.x - margin, y: box.y - margin, w: box.w + 2 * margin, h: box.h + 2 * margin };
}

export function shifted(box: Box, by: Point): Box {
  return { x: box.x + by.x, y: box.y + by.y, w: box.w, h: box.h };
}

export function span(a: Point, b: Point): Box {
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), w: Math.abs(a.x - b.x), h: Math.abs(a.y - b.y) };
}

export function centre(box: Box): Point {
  return { x: box.x + box.w / 2, y: box.y + box.h / 2 };
}

/** The smallest box around all the given ones. */
export function extent(boxes: Iterable<Box>): Box | undefined {
  let all: Box | undefined;
  for (const box of boxes) {
    all ??= box;
    all = span(
      { x: Math.min(all.x, box.x), y: Math.min(all.y, box.y) },
      { x: Math.max(all.x + all.w, box.x + box.w), y: Math.max(all.y + all.h, box.y + box.h) },
    );
  }
  return all;
}

/** Reports whether p is within reach of a route of level and upright lines. */
export function touches(route: Point[], p: Point, reach: number): boolean {
  return route.some((corner, i) => contains(grow(span(route[i - 1] ?? corner, corner), reach), p));
}

/** A stand-in for an arrow while one of its ends moves. The server routes it properly afterwards. */
export function elbow(from: Box, to: Box): Point[] {
  if (from.x < to.x + to.w && to.x < from.x + from.w) {
    const downward = from.y < to.y;
    const start = { x: centre(from).x, y: downward ? from.y + from.h : from.y };
    const end = { x: centre(to).x, y: downward ? to.y : to.y + to.h };
    const y = (start.y + end.y) / 2;
    return [start, { x: start.x, y }, { x: end.x, y }, end];
  }
  const rightward = centre(from).x <= centre(to).x;
  const start = { x: rightward ? from.x + from.w : from.x, y: from.y + Math.min(from.h, headerHeight) / 2 };
  const end = { x: rightward ? to.x : to.x + to.w, y: to.y + Math.min(to.h, headerHeight) / 2 };
  const x = (start.x + end.x) / 2;
  return [start, { x, y: start.y }, { x, y: end.y }, end];
}
