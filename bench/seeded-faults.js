// Seeds faults into the examples, one at a time, and counts those that `verify` refutes within ten seconds.
// A fault really breaks a property if its witness shows that on the engine, or if `verify` finds a trace that does.
// `law` states what an example intends, where it has no constraint of its own. Run `npm run build` first.
import { readFileSync } from 'node:fs';
import { compile, Engine, verify } from '../dist/index.js';

const TIMEOUT = 10_000;
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const MONDAY_AT_TEN = Date.UTC(2024, 0, 1, 10);

const SHOWS = {
  termination: ({ reason }) => reason === 'nontermination',
  confluence: ({ reason }) => reason === 'nonconfluence',
  legality: ({ kind, reason }) => kind === 'violation' || kind === 'refused' || reason === 'constraint',
};

/** A witness is a list of inputs, as `[type, ...values]`, and of waits in milliseconds. */
const fault = (kind, from, to, witness) => ({ kind, from, to, witness });
const guard = (...details) => fault('drop a guard', ...details);
const flip = (...details) => fault('flip a comparison', ...details);
const priority = (...details) => fault('remove a priority', ...details);
const loop = (...details) => fault('close a loop', ...details);
const times = (count, ...steps) => Array.from({ length: count }, () => steps).flat();

const assigned = (order) => [
  ['delivery_request', order, 'rose', MONDAY_AT_TEN],
  ['bid', order, 'd1', MONDAY_AT_TEN],
  3 * MINUTE,
];
const nearby = ['location', 'd1', 51.51, -0.13];
const trades = [
  ['trade', 'x', 100, 1],
  ['trade', 'x', 200, 1],
  ['trade', 'x', 1, 1],
];
const tie = [['offer', 'i', 1], ['bid', 'i', 'a', 5], ['bid', 'i', 'b', 5], HOUR + 1];

const SEEDS = [
  {
    example: 'auction',
    law: 'never cheap(I) :- valid_bid(I, _, A), aggregate(min(R), offer(I, R) in last(2h), Least), A < Least.',
    faults: [
      flip('Amount >= Reserve', 'Amount =< Reserve', [
        ['offer', 'i', 9],
        ['bid', 'i', 'a', 1],
      ]),
      guard(',\n    Amount >= Reserve', '', [
        ['offer', 'i', 9],
        ['bid', 'i', 'a', 1],
      ]),
      flip('Amount > Tie', 'Amount < Tie', [...tie, ['bid', 'i', 'a', 0]]),
      guard('    Amount > Tie,\n', '', [...tie, ['bid', 'i', 'a', 0]]),
    ],
  },
  {
    example: 'call-centre',
    faults: [
      loop('send(team_lead, write_to_caller(Call))', 'emit(closed(Call, unresolved))'),
      loop(
        'on violated(slow_service) do send(floor_manager, add_staff)',
        'on violated(slow_service) or short do emit(short)',
        [['queued', 'c'], 5 * MINUTE, ['answered', 'c']],
      ),
    ],
  },
  {
    example: 'card-fraud',
    faults: [
      loop(
        /$/,
        'reaction lift :- on began(blocked(C)) do emit(cleared(C)).\nreaction doubt :- on ended(blocked(C)) do emit(impossible_trip(C, a, b, 0)).',
        [
          ['payment', 'c', 'london', 1],
          ['payment', 'c', 'lisbon', 1],
        ],
      ),
    ],
  },
  {
    example: 'escalation',
    law: 'never again(S, R) :- tried(S, R) seq tried(S, R) within 30min.',
    faults: [
      guard('    \\+ tried(S, Remedy) in last(1h),\n', '', times(2, ['outage', 's'])),
      flip('\\+ tried(S, Remedy) in last(1h)', '\\+ tried(S, Remedy) in last(1min)', [
        ['outage', 's'],
        2 * MINUTE,
        ['outage', 's'],
      ]),
      loop('on_failure send(pager, out_of_remedies(S))', 'on_failure emit(outage(S))', times(4, ['outage', 's'])),
      loop('send(ops, reimage(S))', 'emit(outage(S))'),
    ],
  },
  {
    example: 'fast-flower-delivery',
    law: 'never overfull(D) :- tally(D, N, _), N >= 20.\nnever unfit(D) :- invited(_, S, D), store(S, _, _, M, _), ranking(D, R), R < M.',
    faults: [
      priority(' with priority(1)', ''),
      flip('Deliveries < 20', 'Deliveries =< 20', [nearby, ...assigned('o'), ['delivery', 'o', 'd1']]),
      flip('Ranking >= Minimum', 'Ranking =< Minimum', [
        ['location', 'd6', 51.51, -0.13],
        ['delivery_request', 'o', 'rose', 0],
      ]),
      loop('do add_to_tally(Driver, 0, 1)', 'do emit(alert(none, late(pickup, Driver)))', [
        nearby,
        ...assigned('o'),
        HOUR,
      ]),
      loop('do send(drivers, bid_request(Driver, Order, Store))', 'do emit(invited(Order, Store, Driver))', [
        nearby,
        ['delivery_request', 'o', 'rose', 0],
      ]),
    ],
  },
  {
    example: 'gold-customer',
    law: 'never undue(C) :- frustrated(C, _), \\+ tier(C, gold).',
    faults: [
      guard(' where tier(Customer, gold)', '', times(3, ['complaint', 'c2', 't'])),
      loop(
        'send(supervisor, call(Customer, Topics))',
        'emit(complaint(Customer, a)), emit(complaint(Customer, b)), emit(complaint(Customer, c))',
        times(3, ['complaint', 'c1', 't']),
      ),
    ],
  },
  {
    example: 'order-deadline',
    law: 'never slow(Id) :- on_time(Id, Hours), Hours > 4, \\+ order(Id, standard) in last(2d).',
    faults: [
      flip('End - Start =< Limit', 'End - Start >= Limit', [['order', 'o', 'express'], 5 * HOUR, ['shipped', 'o']]),
      guard('    End - Start =< Limit,\n', '', [['order', 'o', 'express'], 5 * HOUR, ['shipped', 'o']]),
      loop('send(customers, apology(Id))', 'emit(late(Id))', [['order', 'o', 'express'], DAY]),
    ],
  },
  {
    example: 'rescue',
    law: 'reaction recall with priority(1) :- on meltdown do retractall(spare(s8)).',
    faults: [
      priority(' with priority(1)', '', times(3, ['crash', 's'])),
      loop('on_failure send(pager, no_spare)', 'on_failure emit(meltdown)', times(9, ['crash', 's'])),
    ],
  },
  {
    example: 'trading-limits',
    faults: [
      loop(
        'do send(exchange, order(Trader, Side, Symbol, Shares, Price))',
        'if limit(Trader, _) do emit(order(Trader, Side, Symbol, Shares, Price))',
        [
          ['limit_set', 't', 9],
          ['order', 't', 'buy', 'x', 1, 1],
        ],
      ),
    ],
  },
  {
    example: 'vwap',
    law: 'never weak(S) :- spike(S, V), V > 0, aggregate(max(P), trade(S, P, _) in last(1h), Top), Top < V.\nnever early(S) :- reversal(S, V), aggregate(min(P), trade(S, P, _) in match, Low), Low > V.',
    faults: [
      flip('Price =< Vwap - 5', 'Price >= Vwap - 5', [trades[0], trades[1], trades[1]]),
      guard(' where Price =< Vwap - 5', '', [trades[0], trades[1], trades[1]]),
      loop('send(broker, buy(Symbol, 1000, below(Vwap)))', 'emit(reversal(Symbol, Vwap))', trades),
    ],
  },
  {
    example: 'web-shop',
    law: 'never empty(C) :- abandoned_cart(C, _) and browsed(C) within 0.\nconflict(losing_customers, calm).\ncontext calm :- \\+ abandoned_cart(_, _) in last(1h).',
    faults: [
      guard('Amount, 0), Items > 0', 'Amount, 0)', [['login', 'c'], HOUR]),
      flip('Abandoned >= 2,\n    Abandoned > Sales', 'Abandoned < Sales', [
        ['add_to_cart', 'c', 'i', 1],
        ['checkout', 'c'],
      ]),
      loop('send(mail, cart_reminder(C, Amount))', 'emit(abandoned_cart(C, Amount))', [
        ['add_to_cart', 'c', 'i', 1],
        HOUR,
      ]),
    ],
  },
];

function recordsOf(program, witness = []) {
  const records = [];
  const engine = new Engine(program, { onRecord: (record) => records.push(record) });
  let time = MONDAY_AT_TEN;
  for (const step of witness) {
    if (typeof step === 'number') engine.advanceTo((time += step));
    else {
      const [type, ...values] = step;
      const { fields } = program.events.get(`${type}/${values.length}`).input;
      engine.push({ type, time, ...Object.fromEntries(fields.map(({ name }, index) => [name, values[index]])) });
    }
  }
  engine.finish();
  return records;
}

const rows = [];
for (const { example, law = '', faults } of SEEDS) {
  const text = `${readFileSync(new URL(`../examples/${example}.situ`, import.meta.url), 'utf8')}\n${law}\n`;
  const before = await verify(compile(text), { timeout: TIMEOUT });
  const intact = Object.keys(SHOWS).filter((property) => before[property].verdict !== 'refuted');
  for (const { kind, from, to, witness } of faults) {
    if (text.replace(from, to) === text) throw new Error(`${example} does not have the text ${from}`);
    const program = compile(text.replace(from, to));
    const began = performance.now();
    const report = await verify(program, { timeout: TIMEOUT });
    const seconds = Math.round((performance.now() - began) / 100) / 10;
    const refuted = intact.filter((property) => report[property].verdict === 'refuted');
    const shown = intact.filter((property) => recordsOf(program, witness).some(SHOWS[property]));
    const broken = [...new Set([...shown, ...refuted])];
    rows.push({
      example,
      fault: kind,
      breaks: broken.join(),
      found: refuted.length > 0 && seconds <= TIMEOUT / 1000,
      seconds,
    });
  }
}
console.table(rows);
const [real, found] = [rows.filter(({ breaks }) => breaks), rows.filter((row) => row.found)];
console.log(`${rows.length} faults, of which ${real.length} break a property; ${found.length} of those were refuted`);
process.exitCode = found.length >= 0.9 * real.length ? 0 : 1;
