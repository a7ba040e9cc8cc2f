import { useSignal } from '@preact/signals';
import { Empty, Failure, useAnswer } from './parts.tsx';
import { call } from './runner.ts';
import { marks, outline } from './state.ts';

function drawing() {
  const counts = new Map<string, number>();
  for (const { node } of marks.value) if (node) counts.set(node, (counts.get(node) ?? 0) + 1);
  return call('network', counts);
}

export function Network() {
  const isFitted = useSignal(true);
  const hasRules = outline.value.events.length > 0;
  const { value, error } = useAnswer(() => (hasRules ? drawing() : undefined), [marks.value, outline.value]);
  if (!hasRules) return <Empty>The network appears once the rules have events.</Empty>;
  return (
    <>
      <div class="bar">
        <p class="grow faint">A number counts the events, or the lifetimes, that an edge's source gave.</p>
        <button onClick={() => (isFitted.value = !isFitted.value)}>{isFitted.value ? 'Full size' : 'Fit'}</button>
      </div>
      <Failure error={error} />
      {value && (
        <div class="scrolls padded" tabIndex={0} role="group" aria-label="Network">
          <img
            class={isFitted.value ? 'network fitted' : 'network'}
            alt="The event processing network. Its edges are listed below."
            src={`data:image/svg+xml,${encodeURIComponent(value.svg.toWellFormed())}`}
          />
          <details>
            <summary>Edges</summary>
            <ul class="tree">
              {value.links.map(({ from, to, role, count }) => (
                <li>
                  <code>{from}</code> {role} <code>{to}</code> <span class="faint">{count?.toLocaleString('en')}</span>
                </li>
              ))}
            </ul>
          </details>
        </div>
      )}
    </>
  );
}
