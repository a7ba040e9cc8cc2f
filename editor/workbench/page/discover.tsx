import { signal } from '@preact/signals';
import type { DiscoveredRule, Discovery } from '../../../discovery/discover.ts';
import { adoption, isAdopted } from '../model/adopt.ts';
import { append } from './editor.ts';
import { ask } from './http.ts';
import { type Answer, Empty, Failure, Kind, onFields } from './parts.tsx';
import { attempt, hasErrors, isBusy, log, outline, timeText } from './state.ts';

const answer = signal<Answer<Discovery>>({});

log.subscribe(() => (answer.value = {}));

async function search(options: Record<string, string>): Promise<void> {
  const searched = log.value;
  answer.value = { isAwaited: true };
  const found = await ask<Discovery>('discover', { ...options, log: searched }).then(
    (value) => ({ value }),
    (error: Error) => ({ error: error.message }),
  );
  if (log.value === searched) answer.value = found;
}

function Found({ rule, discovery }: { rule: DiscoveredRule; discovery: Discovery }) {
  const { kind, clause, support, confidence, lift, trend, changedAt } = rule;
  const isAdded = isAdopted(clause, outline.value);
  const evidence = {
    support: support.toLocaleString('en'),
    confidence: `${Math.round(confidence * 100)}%`,
    lift: lift.toLocaleString('en', { maximumSignificantDigits: 3 }),
    trend: changedAt === undefined ? trend : `${trend}, about ${timeText(changedAt).slice(0, 10)}`,
  };
  return (
    <li class="card">
      <div class="inline">
        <Kind kind={kind} />
        <dl class="evidence grow">
          {Object.entries(evidence).map(([name, value]) => (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <button
          disabled={isAdded || isBusy.value || hasErrors.value}
          onClick={() => attempt(() => append(adoption(clause, discovery, outline.value)))}
        >
          {isAdded ? 'Added' : 'Add'}
        </button>
      </div>
      <pre>{clause}</pre>
    </li>
  );
}

export function Discover() {
  const { value, error, isAwaited } = answer.value;
  return (
    <>
      <form class="bar" onSubmit={onFields((options) => void search(options))}>
        <input class="grow" name="key" aria-label="Key field" placeholder="Key field (inferred)" />
        <input class="grow" name="target" aria-label="Type to predict" placeholder="Type to predict (any)" />
        <button class="primary" disabled={log.value === undefined || isAwaited}>
          {isAwaited ? 'Searching…' : 'Discover rules'}
        </button>
      </form>
      <Failure error={error} />
      <div class="scrolls padded" tabIndex={0} role="group" aria-label="Discovered rules">
        {!value && <Empty>Finds the sequences, absences and bursts that recur in the log more than by chance.</Empty>}
        {value?.rules.length === 0 && <Empty>Nothing in this log stands out from chance.</Empty>}
        <ul>
          {value?.rules.map((rule) => (
            <Found rule={rule} discovery={value} />
          ))}
        </ul>
        {value?.notes.map((note) => (
          <p class="faint">{note}</p>
        ))}
      </div>
    </>
  );
}
