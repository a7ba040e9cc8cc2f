// The eight workloads. `goal` is the least share of the speed of by-hand.js that is aimed at.
import { letters, links, numbered, orders, payments, trades, vessels } from './streams.js';

export const clauses = (prefix, count, clause) => numbered(prefix, count).map(clause).join('\n');

/** What the programs on each stream have in common. */
export const PRELUDES = {
  trades: `:- input trade(symbol, price, qty).\n${clauses('s', 100, (symbol) => `watched(${symbol}).`)}`,
  letters: ':- input a(key, value), b(key, value), c(key, value).',
  orders: ':- input order(id), shipment(id).',
  vessels: `:- input enter(v, zone), leave(v, zone), slow(v), fast(v).\n${clauses('z', 10, (zone) => `guarded(${zone}).`)}`,
  links: ':- input up(from, to), down(from, to).\ncontext link(From, To) :- from up(From, To) until down(From, To).',
  payments: `:- dynamic balance/2.
${clauses('a', 10_000, (account) => `balance(${account}, 1000).`)}
action add(Account, Sum) :- retract(balance(Account, Old)), New is Old + Sum, assert(balance(Account, New)).
action move(From, To, Sum) :- Debit is -Sum, add(From, Debit), add(To, Sum).`,
};

export const TRANSFER = ':- input transfer(from, to, amount).';
export const SOLVENT = 'never overdrawn(Account) :- balance(Account, Sum), Sum < 0.';
export const IN_ZONE = 'context in_zone(V, Zone) :- from enter(V, Zone) until leave(V, Zone).';
export const IDLE = 'context idle(V) :- from slow(V) until fast(V).';

export const hitRule = (key, index) =>
  `event hit_${index}(Value) with policy(continuous) :- a(${key}, Value) where Value > 500 seq b(${key}, _) within 5s.`;

const workload = (goal, stream, prelude, rules, events = 2_000_000) => ({
  goal,
  stream,
  prelude,
  rules: `${prelude}\n${rules}`,
  events,
});

export const WORKLOADS = {
  filter: workload(
    0.3,
    trades,
    PRELUDES.trades,
    'event big(Symbol, Price) :- trade(Symbol, Price, Qty), Price * Qty > 900000, watched(Symbol).',
  ),
  sequence: workload(
    0.5,
    letters(10_000),
    PRELUDES.letters,
    `event rising(Key, X, Y, Z) with policy(continuous) :-
       a(Key, X) seq b(Key, Y) where Y > X seq c(Key, Z) where Z > Y within 1min.`,
  ),
  absence: workload(0.5, orders, PRELUDES.orders, 'event late(Order) :- order(Order) seq no shipment(Order) for 30s.'),
  window: workload(
    0.45,
    trades,
    PRELUDES.trades,
    `event spike(Symbol, Price) :- trade(Symbol, Price, _),
       aggregate([sum(P * Q), sum(Q)], trade(Symbol, P, Q) in last(1min), [Turnover, Volume]),
       100 * Price * Volume > 108 * Turnover.`,
  ),
  rules: workload(0.42, letters(1000), PRELUDES.letters, clauses('k', 1000, hitRule)),
  situations: workload(
    0.55,
    vessels,
    PRELUDES.vessels,
    `${IN_ZONE}\n${IDLE}\nsituation loitering(V, Zone) :- in_zone(V, Zone), idle(V), guarded(Zone).`,
  ),
  transfers: workload(
    0.27,
    payments,
    PRELUDES.payments,
    `${TRANSFER}\n${SOLVENT}\nreaction pay :- on transfer(From, To, Sum) do move(From, To, Sum).`,
  ),
  reach: workload(
    0.4,
    links,
    PRELUDES.links,
    `situation reachable(Node) :- link(n0, Node).
     situation reachable(Node) :- reachable(Via), link(Via, Node), Node \\== n0.`,
    200_000,
  ),
};
