// What there is to say about the log, and how a dropped one is read.
import { append } from './editor.ts';
import { ask } from './http.ts';
import { Failure, onFields } from './parts.tsx';
import { attempt, counted, failure, hasErrors, isLive, log, outcome, rules, toLastDeadline, trace } from './state.ts';

const OPTIONS = [
  ['typeField', 'Type field'],
  ['as', 'Or one type for all'],
  ['timeField', 'Time field'],
  ['timeFormat', 'Time format'],
  ['timeUnit', 'Time unit'],
] as const;

const declare = (): void =>
  attempt(async () => {
    const { text } = await ask<{ text: string }>('declarations', { rules: rules.value, log: log.value });
    if (text === '') throw new Error('The remaining types cannot be declared under their names.');
    append(text);
  });

function ReadingOptions() {
  const dropped = log.value;
  if (dropped?.kind !== 'dropped' || trace.value) return null;
  return (
    <details class="note" open={failure.value !== ''}>
      <summary>How {dropped.name} is read</summary>
      <form class="fields" key={dropped.id} onSubmit={onFields((options) => (log.value = { ...dropped, options }))}>
        {OPTIONS.map(([name, label]) => (
          <label>
            {label} <input name={name} size={12} defaultValue={dropped.options[name]} />
          </label>
        ))}
        <button>Read again</button>
      </form>
    </details>
  );
}

export function LogNotes() {
  if (isLive) return null;
  const { undeclaredRows = 0, unusableRows = 0, openDeadlines = 0, unusable = [], notes = [] } = outcome.value ?? {};
  const remarks = [...unusable.map(({ place, detail }) => `${place}: ${detail}`), ...notes];
  return (
    <div class="notes">
      <Failure error={failure.value} />
      {hasErrors.value && (
        <p class="failure">
          The rules have errors{outcome.value && ', so these results are of their last valid text'}.
        </p>
      )}
      {log.value === undefined && !trace.value && <p class="note">Drop a log on the page, or pick an example.</p>}
      <ReadingOptions />
      {undeclaredRows > 0 && (
        <p class="note">
          {counted(undeclaredRows, 'row')} of undeclared types.{' '}
          <button class="link" onClick={declare}>
            Declare them
          </button>
        </p>
      )}
      {(openDeadlines > 0 || toLastDeadline.value) && (
        <label class="note">
          <input
            type="checkbox"
            checked={toLastDeadline.value}
            onChange={() => (toLastDeadline.value = !toLastDeadline.value)}
          />
          Run on to the last deadline{openDeadlines > 0 && ` (${openDeadlines.toLocaleString('en')} open)`}
        </label>
      )}
      {remarks.length > 0 && (
        <details class="note">
          <summary>{unusableRows > 0 ? counted(unusableRows, 'unusable row') : counted(notes.length, 'note')}</summary>
          <ul tabIndex={0}>
            {remarks.map((remark) => (
              <li>{remark}</li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
