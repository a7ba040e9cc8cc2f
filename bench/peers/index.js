// Other engines, from Debian's packages swi-prolog-nox, clips and sqlite3. Each loads the file `events` before it starts
// its own clock, and prints its count of records and its seconds.
import { fileURLToPath } from 'node:url';

const script = (name) => fileURLToPath(new URL(name, import.meta.url));

const prolog = (name) => ['swipl', '-q', '-O', '-g', 'consult(events),main', '-t', 'halt', script(name)];

export const PEERS = [
  {
    name: 'CLIPS',
    workload: 'situations',
    events: 200_000,
    command: ['clips', '-f2', script('situations.clp')],
    line: ({ type, v, zone = 'nil' }) => `(event (type ${type}) (v ${v}) (zone ${zone}))`,
  },
  {
    name: 'SWI-Prolog',
    workload: 'transfers',
    events: 200_000,
    command: prolog('transfers.pl'),
    line: ({ from, to, amount }) => `event(${from}, ${to}, ${amount}).`,
  },
  {
    name: 'SQLite',
    workload: 'transfers',
    events: 200_000,
    command: ['sqlite3', '-bail', ':memory:', `.read '${script('transfers.sql')}'`],
    line: ({ from, to, amount }) => `${from},${to},${amount}`,
  },
  {
    name: 'SWI-Prolog',
    workload: 'reach',
    events: 20_000,
    command: prolog('reach.pl'),
    line: ({ type, from, to }) => `event(${type}, ${from}, ${to}).`,
  },
];
