const NAME_WIDTH = 36;
const CELL_WIDTH = 13;

export const rate = (events, seconds) =>
  events / seconds >= 1e6 ? `${(events / seconds / 1e6).toFixed(2)}M/s` : `${(events / seconds / 1e3).toFixed(1)}k/s`;

export const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MB`;

export const milliseconds = (seconds) => `${Math.round(seconds * 1000)} ms`;

export function row(name, cells, note = '') {
  const texts = cells.map((cell) => (typeof cell === 'number' ? cell.toLocaleString('en') : cell).padStart(CELL_WIDTH));
  console.log(`${name.padEnd(NAME_WIDTH)}${texts.join('')}  ${note}`.trimEnd());
}

/** A wrong result or a measurement that did not finish makes the exit status 1. A missed goal does not. */
export function failed(name, failure) {
  row(name, [], failure);
  if (failure !== 'absent') process.exitCode = 1;
}

export const atLeast = (value, goal) => `goal ${goal} or more${value >= goal ? '' : ': MISSED'}`;

export const atMost = (value, goal, unit = '') => `goal ${goal}${unit} or less${value <= goal ? '' : ': MISSED'}`;
