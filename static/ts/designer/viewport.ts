import { byId, moveTo, part } from "./dom";
import { centre, encloses, grow } from "./geometry";
import type { Box, Point } from "./protocol";
import { oncePerFrame, Signal, whenIdle } from "./signal";

const leastZoom = 0.02;
const mostZoom = 3;
/** Below this zoom small text cannot be read, and is not drawn. */
const farZoom = 0.35;
const dotSpacing = 24;
const fitMargin = 32;

/** Which part of the picture is on show. It moves the picture with a transform, which needs no redrawing. */
export class Viewport {
  readonly element = part("canvas");
  /** Sent once a frame while the view moves. */
  readonly moved = new Signal();
  zoom = 1;

  private offset: Point = { x: 0, y: 0 };
  /** The view before a change of size had to alter it. It comes back when there is room again. */
  private chosen: { zoom: number; offset: Point } | undefined;
  private frame = this.element.getBoundingClientRect();
  private readonly world = part("world");
  private readonly dots = part("dots");
  private readonly overlay = byId("overlay-world", SVGGElement);
  private readonly zoomLevel = part("zoom-level");
  private readonly redraw = oncePerFrame(() => {
    this.draw();
  });
  private readonly settle = whenIdle(150, () => {
    this.world.classList.remove("is-moving");
    this.world.classList.toggle("is-far", this.zoom < farZoom);
  });

  constructor() {
    this.element.addEventListener("wheel", this.wheel, { passive: false });
  }

  /** Takes note of the canvas's size on the screen. A picture that was all in view stays so. */
  resize(picture: Box | undefined): void {
    const frame = this.element.getBoundingClientRect();
    if (frame.width === 0) return; // a hidden canvas keeps its last size
    const wasInView = picture && encloses(this.visible(), picture);
    const chosen = this.chosen ?? (wasInView ? { zoom: this.zoom, offset: this.offset } : undefined);
    this.frame = frame;
    this.redraw();
    if (!picture || !chosen) return;
    ({ zoom: this.zoom, offset: this.offset } = chosen);
    if (!encloses(this.visible(), picture)) this.include(picture);
    this.world.classList.toggle("is-far", this.zoom < farZoom);
    this.chosen = chosen;
  }

  /** The place in the picture under a pointer. */
  pointAt({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    return {
      x: (clientX - this.frame.x - this.offset.x) / this.zoom,
      y: (clientY - this.frame.y - this.offset.y) / this.zoom,
    };
  }

  /** Where a place in the picture is, from the corner of the canvas. */
  onCanvas(p: Point): Point {
    return { x: p.x * this.zoom + this.offset.x, y: p.y * this.zoom + this.offset.y };
  }

  /** Where a place in the picture is, from the corner of the window. */
  onScreen(p: Point): Point {
    const { x, y } = this.onCanvas(p);
    return { x: x + this.frame.x, y: y + this.frame.y };
  }

  visible(): Box {
    const corner = this.pointAt({ clientX: this.frame.x, clientY: this.frame.y });
    return { ...corner, w: this.frame.width / this.zoom, h: this.frame.height / this.zoom };
  }

  panBy(x: number, y: number): void {
    this.offset = { x: this.offset.x + x, y: this.offset.y + y };
    this.chosen = undefined;
    this.world.classList.add("is-moving");
    this.redraw();
    this.settle();
  }

  /** Zooms so that the given place stays where it is. */
  zoomTo(zoom: number, fixed = centre(this.visible())): void {
    const before = this.onCanvas(fixed);
    this.zoom = Math.min(Math.max(zoom, leastZoom), mostZoom);
    const after = this.onCanvas(fixed);
    this.panBy(before.x - after.x, before.y - after.y);
  }

  centreOn(p: Point): void {
    const { x, y } = this.onCanvas(p);
    this.panBy(Math.round(this.frame.width / 2 - x), Math.round(this.frame.height / 2 - y));
  }

  /** Shows all of a box, at no more than full size. */
  fit(box: Box): void {
    const across = (this.frame.width - 2 * fitMargin) / box.w;
    const down = (this.frame.height - 2 * fitMargin) / box.h;
    this.zoomTo(Math.min(across, down, 1));
    this.centreOn(centre(box));
    this.world.classList.toggle("is-far", this.zoom < farZoom);
  }

  /** Moves no further than it must to bring a box into view. */
  include(box: Box): void {
    const view = grow(this.visible(), (1 - fitMargin) / this.zoom);
    if (box.w > view.w || box.h > view.h) {
      this.fit(box);
    } else if (!encloses(view, box)) {
      const x = Math.max(0, view.x - box.x) + Math.min(0, view.x + view.w - box.x - box.w);
      const y = Math.max(0, view.y - box.y) + Math.min(0, view.y + view.h - box.y - box.h);
      this.panBy(Math.round(x * this.zoom), Math.round(y * this.zoom));
    }
  }

  /** Brings a box into view, large enough to read. */
  reveal(box: Box): void {
    if (this.zoom < 2 * farZoom) this.fit(box);
    else this.include(box);
  }

  private readonly wheel = (event: WheelEvent): void => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [x, y] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch arrives as a wheel with Ctrl, in small steps; a mouse's steps are large, and are damped.
    if (event.ctrlKey || event.metaKey) {
      this.zoomTo(this.zoom * Math.exp(-Math.min(Math.max(y, -20), 20) / 100), this.pointAt(event));
    } else if (event.shiftKey && x === 0) {
      this.panBy(-y, 0);
    } else {
      this.panBy(-x, -y);
    }
  };

  private draw(): void {
    const { offset, zoom } = this;
    const matrix = `matrix(${zoom},0,0,${zoom},${offset.x},${offset.y})`;
    this.world.style.transform = matrix;
    this.overlay.setAttribute("transform", matrix);
    const spacing = dotSpacing * zoom;
    this.dots.hidden = zoom < 0.5;
    this.dots.style.backgroundSize = `${spacing}px ${spacing}px`;
    moveTo(this.dots, { x: offset.x % spacing, y: offset.y % spacing });
    const level = `${Math.round(zoom * 100)}%`;
    if (this.zoomLevel.textContent !== level) this.zoomLevel.textContent = level;
    this.moved.emit();
  }
}
