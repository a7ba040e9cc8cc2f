// Sections 6.4 and 6.8: one step from its cause to its commit, and the steps that it spawns.
import { toValue } from '../../logic/json.ts';
import { termOf } from '../../logic/term.ts';
import { addedViolations, standingViolations, unlessFault } from './legality.ts';
import { inTurn, react, take } from './reactions.ts';
import { type Cause, settle } from './rounds.ts';
import { type Run, Undetermined } from './run.ts';
import { recording, type Trigger, type World } from './world.ts';

const MOST_SPAWNED = 100;

export function step(run: Run, world: World, cause: Cause): World {
  const agenda: (Cause | Trigger)[] = [cause];
  for (let count = 0; agenda.length > 0; count++) {
    if (count > MOST_SPAWNED) throw new Undetermined('how many spawned steps run before they are cut off');
    const [decoupled, committed] = take(transaction(run, world, agenda.shift()!), 'decoupled');
    const raised = committed.raised.filter(({ source }) => run.program.events.has(source));
    const spawned = [
      ...run.note('decoupled', inTurn(run, decoupled)),
      ...run.note('raised event', raised).map((event) => ({ events: [event] })),
    ];
    agenda.splice(
      0,
      Infinity,
      ...run.either('order of spawned steps', [...agenda, ...spawned], [...spawned.toReversed(), ...agenda]),
    );
    world = { ...committed, raised: [] };
  }
  return world;
}

function transaction(run: Run, before: World, cause: Cause | Trigger): World {
  if ('reaction' in cause) return commit(run, before, withDeferred(run, react(run, [cause], before)));
  const [triggers, settled] = take(settle(run, before, cause), 'immediate');
  const canBeJudged = unlessFault(() => standingViolations(run, settled)) !== undefined;
  if (!canBeJudged && triggers.length + settled.triggers.length > 0)
    throw new Undetermined('reactions in a state where a constraint cannot be evaluated');
  const after = withDeferred(run, react(run, triggers, settled));

  const event = cause.events?.[0];
  const type = event && !event.made ? run.program.events.get(event.source) : undefined;
  if (type?.input?.role === 'request') {
    if (unlessFault(() => addedViolations(run, before, after))?.length === 0) return after;
    const args = event!.args.map(toValue);
    return recording(before, { kind: 'refused', type: type.name, args, detail: '', time: before.time });
  }
  if (!canBeJudged) throw new Undetermined('an observation after which a constraint cannot be evaluated');
  return commit(run, before, after);
}

function withDeferred(run: Run, world: World): World {
  for (let count = 0; count < MOST_SPAWNED; count++) {
    const [triggers, rest] = take(world, 'deferred');
    if (triggers.length === 0) return world;
    world = react(run, run.note('deferred', triggers), rest);
  }
  throw new Undetermined('how many deferred reactions run before they are cut off');
}

/** What cannot be refused stands, with a record of each violation that it added. */
function commit(run: Run, before: World, after: World): World {
  const breaches = after.breaches.filter((breach) => breach !== 'fault');
  const faulted = breaches.length < after.breaches.length;
  let world: World = {
    ...(faulted ? recording(after, { kind: 'error', detail: 'a fault in a never' }) : after),
    breaches,
  };
  for (const { name, args } of addedViolations(run, before, world)) {
    world = recording(world, { kind: 'violation', type: name, args: args.map(toValue), time: world.time });
    world = { ...world, raised: [...world.raised, { source: 'violated/1', args: [termOf(name, args)] }] };
  }
  return world;
}
