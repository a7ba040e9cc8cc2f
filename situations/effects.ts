// What steps give out. Both wait in buffers, which backtracking cuts back.
import { Occurrence, type Kind } from '../engine/runtime/derivations.ts';
import { fault, type Site } from '../engine/runtime/faults.ts';
import type { Reason } from '../engine/runtime/reason.ts';
import { toValues, traced } from '../engine/runtime/reporting.ts';
import type { State } from '../engine/runtime/state.ts';
import { toValue } from '../logic/json.ts';
import { Compound, CONS, type Term } from '../logic/term.ts';
import { writeTerm } from '../logic/write.ts';

export function emit(state: State, kind: Kind, args: Term[], why: Reason | undefined): void {
  state.emitted.add(new Occurrence(kind, args, 0, 0, 0, 0, why));
  if (state.journal.on) state.journal.note('emitted', kind.name, args);
}

export function send(state: State, site: Site, channel: Term, message: Term, why: Reason | undefined): void {
  const isNamed = message instanceof Compound && message.functor !== CONS && message.args.length > 0;
  if (!isNamed && typeof message !== 'string')
    return fault(state, site, `a message is a name or a term such as start(s1), not ${writeTerm(message)}`);
  const [type, args] = isNamed ? [message.functor, message.args] : [message as string, []];
  state.report(traced({ kind: 'send', channel: toValue(channel), type, args: toValues(args), time: state.time }, why));
  if (state.journal.on) state.journal.note('sent', 'send', [channel, message]);
}
