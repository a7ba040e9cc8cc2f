import { Engine } from 'situlog';

export function secondsOf(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

/** Times the function that `prepare` gives, and counts the records that it hands to `give`. */
export function counting(prepare) {
  // The last record is kept, so that making it cannot be optimised away.
  const sink = { records: 0, last: undefined };
  const work = prepare((record) => {
    sink.records++;
    sink.last = record;
  });
  return { seconds: secondsOf(work), records: sink.records };
}

export const pushing = (program, events) => (onRecord) => {
  const engine = new Engine(program, { onRecord });
  return () => {
    for (let i = 0; i < events.length; i++) engine.push(events[i]);
    engine.finish();
  };
};

/** Runs the sides by turns, and gives each one's run of median `seconds`. */
export function alternate(sides, { warmUps = 0, rounds = 3 } = {}) {
  const runs = Array.from({ length: warmUps + rounds }, () => sides.map((side) => side())).slice(warmUps);
  return sides.map((_, side) => runs.map((round) => round[side]).sort((a, b) => a.seconds - b.seconds)[rounds >> 1]);
}
