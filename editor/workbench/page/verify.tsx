import { batch, signal } from '@preact/signals';
import { PROPERTIES, type Property, type Report, type Verdict } from '../../../verify/report.ts';
import { ask } from './http.ts';
import { type Answer, Empty, Failure, Kind } from './parts.tsx';
import { counted, hasErrors, rightTab, rules, trace } from './state.ts';

const CLAIMS: Readonly<Record<Property, string>> = {
  termination: 'every cascade of reactions ends.',
  confluence: 'the order of equal reactions never matters.',
  legality: 'no input leads to a violation, a refusal or a rollback for a constraint.',
};

/** With the text that it is about. */
const answer = signal<Answer<Report> & { text?: string }>({});

async function verify(): Promise<void> {
  const { file, text } = rules.value;
  answer.value = { isAwaited: true };
  answer.value = await ask<Report>('verify', { rules: { file, text } }).then(
    (value) => ({ value, text }),
    (error: Error) => ({ error: error.message }),
  );
}

function sentencesOf(verdict: Verdict): readonly string[] {
  if (verdict.verdict === 'proved') return verdict.reasons;
  if (verdict.verdict === 'refuted')
    return 'detail' in verdict.record ? [`${verdict.record.kind}: ${verdict.record.detail}`] : [];
  const searched = `no counterexample was found in ${counted(verdict.searched.inputsRun, 'input')}`;
  return [...verdict.obstacles, searched];
}

function Finding({ property, verdict }: { property: Property; verdict: Verdict }) {
  const play = (): void =>
    batch(() => {
      trace.value = { kind: 'trace', name: property, events: verdict.trace };
      rightTab.value = 'Timeline';
    });
  return (
    <li class="card">
      <div class="inline">
        <h2>{property[0]!.toUpperCase() + property.slice(1)}</h2>
        <Kind kind={verdict.verdict} />
      </div>
      <p class="faint">The claim is that {CLAIMS[property]}</p>
      <ul class="reasons">
        {sentencesOf(verdict).map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
      {verdict.verdict === 'refuted' && (
        <button onClick={play}>Play the counterexample ({counted(verdict.trace.length, 'input')})</button>
      )}
    </li>
  );
}

export function Verify() {
  const { value, error, isAwaited, text } = answer.value;
  return (
    <>
      <div class="bar">
        <p class="grow faint">Proves three claims for all inputs, or finds inputs that refute them.</p>
        <button class="primary" disabled={isAwaited || hasErrors.value} onClick={() => void verify()}>
          {isAwaited ? 'Verifying…' : 'Verify the rules'}
        </button>
      </div>
      <Failure error={error} />
      {value && text !== rules.value.text && <p class="bar banner">The rules have changed since these verdicts.</p>}
      <div class="scrolls padded" tabIndex={0} role="group" aria-label="Verdicts">
        {value ? (
          <ul>
            {PROPERTIES.map((property) => (
              <Finding property={property} verdict={value[property]} />
            ))}
          </ul>
        ) : (
          <Empty>Termination, confluence and legality have not been verified yet.</Empty>
        )}
      </div>
    </>
  );
}
