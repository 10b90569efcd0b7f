import { byId, moveTo, part } from "./dom";
import { track } from "./drag";
import type { Editor } from "./editor";
import { centre, encloses, grow } from "./geometry";
import type { Box, Point } from "./protocol";
import { oncePerFrame } from "./signal";

const size = { w: 168, h: 112 };

/** A map of the whole picture, shown while some of it is out of view. Pressing or dragging on it moves the view. */
export function showMinimap({ scene, viewport }: Editor): void {
  const map = part("minimap");
  const sheet = byId("minimap-sheet", HTMLCanvasElement);
  const frame = part("minimap-frame");
  let bounds: Box | undefined;
  let scale = 1;
  let origin: Point = { x: 0, y: 0 };

  const onMap = ({ x, y, w, h }: Box): Box => ({
    x: (x - origin.x) * scale,
    y: (y - origin.y) * scale,
    w: w * scale,
    h: h * scale,
  });
  const follow = (): void => {
    const visible = viewport.visible();
    map.hidden = !bounds || encloses(visible, bounds);
    if (map.hidden) return;
    const box = onMap(visible);
    moveTo(frame, box);
    frame.style.width = `${box.w}px`;
    frame.style.height = `${box.h}px`;
  };
  const paint = oncePerFrame(() => {
    bounds = scene.bounds();
    const pen = sheet.getContext("2d");
    if (bounds && pen) {
      const area = grow(bounds, Math.max(bounds.w, bounds.h) / 12);
      scale = Math.min(size.w / area.w, size.h / area.h);
      origin = { x: centre(area).x - size.w / 2 / scale, y: centre(area).y - size.h / 2 / scale };
      sheet.width = size.w * devicePixelRatio;
      sheet.height = size.h * devicePixelRatio;
      pen.scale(devicePixelRatio, devicePixelRatio);
      // A translucent grey suits both themes, and makes guests darker than their hosts.
      pen.fillStyle = "rgb(128 136 152 / 40%)";
      for (const { x, y, w, h } of [...scene.cards.values()].map(onMap))
        pen.fillRect(x, y, Math.max(w, 1), Math.max(h, 1));
    }
    follow();
  });

  map.addEventListener("pointerdown", (down) => {
    const corner = sheet.getBoundingClientRect();
    const move = ({ clientX, clientY }: PointerEvent): void => {
      viewport.centreOn({ x: origin.x + (clientX - corner.x) / scale, y: origin.y + (clientY - corner.y) / scale });
    };
    move(down);
    track(down, () => ({ move }));
  });
  scene.changed.listen(paint);
  viewport.moved.listen(follow);
}
