// Small pieces that several views use.
import { type Signal, useSignal } from '@preact/signals';
import type { ComponentChildren, TargetedKeyboardEvent } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Mark } from '../model/marks.ts';
import { reveal } from './editor.ts';

export function Tabs({ label, names, active }: { label: string; names: readonly string[]; active: Signal<string> }) {
  const move = ({ key, currentTarget }: TargetedKeyboardEvent<HTMLElement>): void => {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[key];
    if (step === undefined) return;
    const index = (names.indexOf(active.value) + step) % names.length;
    active.value = names[index]!;
    (currentTarget.children[index] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {names.map((name) => (
        <button
          role="tab"
          aria-selected={name === active.value}
          tabIndex={name === active.value ? 0 : -1}
          onClick={() => (active.value = name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

interface ChoiceProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly (readonly [value: string, text: string])[];
  readonly onChoose: (value: string) => void;
}

/** A value that is not among the options is offered too. */
export function Choice({ label, value, options, onChoose }: ChoiceProps) {
  const all = options.some(([one]) => one === value) ? options : [[value, value] as const, ...options];
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
      {all.map(([one, text]) => (
        <option value={one}>{text}</option>
      ))}
    </select>
  );
}

export const Kind = ({ kind }: { kind: string }) => <span class={`kind kind-${kind}`}>{kind}</span>;

export const Term = ({ mark }: { mark: Mark }) => (
  <>
    <Kind kind={mark.kind} /> <code>{mark.text}</code>
  </>
);

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

export function PlaceLink({ place }: { place: string | undefined }) {
  if (place === undefined) return null;
  return (
    <button class="link" title={place} onClick={() => reveal(place)}>
      line {place.split(':').at(-2)}
    </button>
  );
}

export type Answer<Value> = { readonly value?: Value; readonly error?: string; readonly isAwaited?: true };

/** The answer to a question, which is asked again when `on` changes. There is none while `question` gives undefined. */
export function useAnswer<Value>(question: () => Promise<Value> | undefined, on: readonly unknown[]): Answer<Value> {
  const answer = useSignal<Answer<Value>>({});
  useEffect(() => {
    let isWanted = true;
    const asked = question();
    answer.value = asked ? { value: answer.value.value, isAwaited: true } : {};
    asked?.then(
      (value) => isWanted && (answer.value = { value }),
      (error: Error) => isWanted && (answer.value = { error: error.message }),
    );
    return () => void (isWanted = false);
  }, [...on]);
  return answer.value;
}

export const Failure = ({ error }: { error: string | undefined }) =>
  error ? (
    <p class="failure" role="alert">
      {error}
    </p>
  ) : null;

/** Gives the form's fields that were filled in. */
export const onFields =
  (take: (fields: Record<string, string>) => void) =>
  (event: Event): void => {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget as HTMLFormElement)] as [string, string][];
    take(Object.fromEntries(entries.filter(([, value]) => value.trim() !== '')));
  };
