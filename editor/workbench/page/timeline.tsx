// The timeline's view: the chart, its controls, and the same marks as a list.
import { useSignal, useSignalEffect } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { writeRule } from '../model/blocks.ts';
import { ruleMatching } from '../model/compose.ts';
import type { Grouping } from '../model/lanes.ts';
import { type Mark, timeOf } from '../model/marks.ts';
import { Chart } from './chart.tsx';
import { append } from './editor.ts';
import { Inspector } from './inspector.tsx';
import { LogNotes } from './log-notes.tsx';
import { Choice, Empty, Term } from './parts.tsx';
import { counted, cursor, leftTab, marks, outcome, outline, picked, selected, timeText, trace } from './state.ts';
import { filter, filtered, fit, grouping, select, togglePick, view, zoom } from './viewport.ts';

const PAGE = 50;
const SETTLE_MS = 150;
const STEP_MS = 600;

function Replay({ name }: { name: string }) {
  const isPlaying = useSignal(true);
  const times = [...new Set(marks.value.map(timeOf))];
  const step = times.findLastIndex((time) => time <= (cursor.value ?? -Infinity));
  const go = (index: number): void => select(marks.value.findLast((mark) => timeOf(mark) === times[index])!);
  const isLast = step === times.length - 1;
  useEffect(() => {
    if (isLast) isPlaying.value = false;
    if (!isPlaying.value) return undefined;
    const timer = setTimeout(() => go(step + 1), step < 0 ? 0 : STEP_MS);
    return () => clearTimeout(timer);
  }, [step, isPlaying.value]);
  const stepBy = (change: number) => (): void => {
    isPlaying.value = false;
    go(Math.max(0, Math.min(times.length - 1, step + change)));
  };
  const toggle = (): void => {
    if (isLast) cursor.value = undefined;
    isPlaying.value = !isPlaying.value;
  };
  return (
    <div class="bar banner">
      <span class="grow">
        <b>Counterexample to {name}</b>, step {step + 1} of {times.length}
      </span>
      <button onClick={stepBy(-1)}>Previous</button>
      <button onClick={stepBy(1)}>Next</button>
      <button onClick={toggle}>{isPlaying.value ? 'Pause' : 'Play'}</button>
      <button onClick={() => (trace.value = undefined)}>Back to the log</button>
    </div>
  );
}

function Picks() {
  if (picked.value.length === 0) return null;
  const make = (): void => {
    const inTurn = marks.value.filter((mark) => picked.value.includes(mark));
    append(`${writeRule(ruleMatching(inTurn, outline.value))}.`);
    [picked.value, leftTab.value] = [[], 'Blocks'];
  };
  return (
    <div class="bar banner">
      <span class="grow">{counted(picked.value.length, 'event')} picked</span>
      <button class="primary" onClick={make}>
        Make a rule that matches
      </button>
      <button onClick={() => (picked.value = [])}>Clear</button>
    </div>
  );
}

function Item({ mark }: { mark: Mark }) {
  return (
    <li>
      <button class="item" aria-current={mark === selected.value} onClick={() => select(mark)}>
        <time>{timeText(timeOf(mark))}</time>
        <Term mark={mark} />
      </button>
      {mark.kind === 'input' && (
        <input
          type="checkbox"
          title="Pick for a rule"
          aria-label={`Pick ${mark.text}`}
          checked={picked.value.includes(mark)}
          onChange={() => togglePick(mark)}
        />
      )}
    </li>
  );
}

/** It follows the view only once that has come to rest, so that panning stays cheap. */
function MarkList() {
  const [settled, length, withInputs] = [useSignal(view.peek()), useSignal(PAGE), useSignal(false)];
  useSignalEffect(() => {
    const moved = view.value;
    const timer = setTimeout(() => (settled.value = moved), SETTLE_MS);
    return () => clearTimeout(timer);
  });
  const all = filtered.value;
  const { from, to } = useMemo(() => view.peek(), [all, settled.value]);
  const inView = useMemo(
    () => all.filter(({ kind, start, end }) => start <= to && end >= from && (withInputs.value || kind !== 'input')),
    [all, from, to, withInputs.value],
  );
  return (
    <section class="pane" aria-label="In view">
      <div class="bar">
        <h2 class="grow">{counted(inView.length, withInputs.value ? 'mark' : 'result')} in view</h2>
        <label>
          <input type="checkbox" checked={withInputs.value} onChange={() => (withInputs.value = !withInputs.value)} />
          Inputs too
        </label>
      </div>
      <div class="scrolls">
        <ul class="items">
          {inView.slice(0, length.value).map((mark) => (
            <Item mark={mark} />
          ))}
        </ul>
        {inView.length === 0 && <Empty>No rule gives anything here.</Empty>}
        {inView.length > length.value && (
          <button class="more" onClick={() => (length.value += 4 * PAGE)}>
            Show more
          </button>
        )}
      </div>
    </section>
  );
}

export function Timeline() {
  const shown = outcome.value?.log;
  return (
    <>
      {shown?.kind === 'trace' && marks.value.length > 0 && <Replay key={shown} name={shown.name} />}
      <div class="bar">
        <input
          class="grow"
          type="search"
          aria-label="Filter"
          placeholder="Filter by name, value or kind"
          value={filter.value}
          onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
        />
        <Choice
          label="Lanes"
          value={grouping.value}
          options={['type', 'key'].map((one) => [one, `Lanes by ${one}`])}
          onChoose={(one) => (grouping.value = one as Grouping)}
        />
        <button aria-label="Zoom out" onClick={() => zoom(2)}>
          −
        </button>
        <button aria-label="Zoom in" onClick={() => zoom(0.5)}>
          +
        </button>
        <button onClick={fit}>Fit</button>
      </div>
      <LogNotes />
      {filtered.value.length > 0 ? (
        <Chart />
      ) : (
        <div class="chart">
          <Empty>{filter.value ? 'Nothing passes the filter.' : 'No events yet.'}</Empty>
        </div>
      )}
      <Picks />
      <div class="below">
        <MarkList />
        <Inspector />
      </div>
    </>
  );
}
