// The timeline's canvas, and what the pointer and the keys do on it.
import { computed } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import { heightOf, markAt } from '../model/lanes.ts';
import type { Mark } from '../model/marks.ts';
import { AXIS, draw, gutterOf, ROW } from './drawing.ts';
import { cursor, picked, question, selected, timeText, trace, zone } from './state.ts';
import { fit, lanes, pan, select, togglePick, view, zoom } from './viewport.ts';

const SLACK = 8;
const LEAST_DRAG = 4;

const KEYS: Readonly<Record<string, () => void>> = {
  ArrowLeft: () => pan(-0.1),
  ArrowRight: () => pan(0.1),
  '+': () => zoom(0.5),
  '=': () => zoom(0.5),
  '-': () => zoom(2),
  '0': fit,
};

const scene = computed(() => ({
  lanes: lanes.value,
  view: view.value,
  zone: zone.value,
  cursor: cursor.value,
  isReplay: trace.value !== undefined,
  chosen: new Set([...picked.value, ...(selected.value ? [selected.value] : [])]),
}));

/** Gives the function that detaches it. */
function attach(frame: HTMLElement, canvas: HTMLCanvasElement): () => void {
  let request = 0;
  const repaint = (): void => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => draw(canvas, { ...scene.value, scroll: frame.scrollTop }));
  };
  const listening = new AbortController();
  const options = { signal: listening.signal, passive: false };
  const plotWidth = (): number => canvas.clientWidth - gutterOf(canvas.clientWidth);
  const partAt = ({ offsetX }: MouseEvent): number => 1 - (canvas.clientWidth - offsetX) / plotWidth();
  const timeAt = (event: MouseEvent): number => view.value.from + partAt(event) * (view.value.to - view.value.from);
  const markUnder = (event: MouseEvent): Mark | undefined => {
    if (event.offsetY < AXIS || partAt(event) < 0) return undefined;
    const row = Math.floor((event.offsetY - AXIS + frame.scrollTop) / ROW);
    return markAt(lanes.value, row, timeAt(event), (SLACK * (view.value.to - view.value.from)) / plotWidth());
  };
  let drag: { x: number; hasMoved: boolean } | undefined;

  canvas.onpointerdown = ({ clientX, pointerId }) => {
    drag = { x: clientX, hasMoved: false };
    canvas.setPointerCapture(pointerId);
  };
  canvas.onpointercancel = () => (drag = undefined);
  canvas.onpointermove = (event) => {
    if (drag === undefined) {
      const mark = markUnder(event);
      canvas.title = mark ? `${mark.text}\n${timeText(mark.start)}` : '';
      canvas.style.cursor = mark ? 'pointer' : '';
    } else if (drag.hasMoved || Math.abs(event.clientX - drag.x) >= LEAST_DRAG) {
      pan((drag.x - event.clientX) / plotWidth());
      drag = { x: event.clientX, hasMoved: true };
    }
  };
  canvas.onpointerup = (event) => {
    const [isClick, mark] = [drag?.hasMoved === false, markUnder(event)];
    drag = undefined;
    if (!isClick || partAt(event) < 0) return;
    if (mark === undefined) [cursor.value, question.value] = [Math.round(timeAt(event)), 'What held'];
    else if (event.shiftKey && mark.kind === 'input') togglePick(mark);
    else select(mark);
  };
  const onWheel = (event: WheelEvent): void => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(Math.max(-50, Math.min(50, deltaY)) / 100), partAt(event));
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) pan((deltaX || deltaY) / plotWidth());
    else return;
    event.preventDefault();
  };
  canvas.addEventListener('wheel', onWheel, options);
  frame.onscroll = repaint;
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', repaint, options);
  const sizes = new ResizeObserver(() => {
    canvas.style.height = `${frame.clientHeight}px`;
    repaint();
  });
  sizes.observe(frame);

  const stop = scene.subscribe(repaint);
  return () => {
    stop();
    sizes.disconnect();
    listening.abort();
  };
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]!();
}

export function Chart() {
  const [frame, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  useEffect(() => attach(frame.current!, canvas.current!), []);
  const label =
    'Timeline. The arrow keys pan, plus and minus zoom, and 0 shows all. The list below has the same marks.';
  return (
    <div class="chart" ref={frame} tabIndex={0} role="group" aria-label={label} onKeyDown={onKeyDown}>
      <div style={{ height: `${AXIS + heightOf(lanes.value) * ROW + 1}px` }}>
        <canvas ref={canvas} />
      </div>
    </div>
  );
}
