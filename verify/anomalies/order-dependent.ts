// `order-dependent`: reactions of equal priority that can be ready together, and whose footprints clash.
//
// Accesses are indexed by where the reaction's route starts and by what they touch, so only likely rivals are compared.
import { mannersClash } from '../../kb/commutation.ts';
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { type Access, footprintOf } from '../../kb/footprint.ts';
import { entryOf } from '../../kb/memo.ts';
import type { Program } from '../../kb/program.ts';
import { mayUnify, TermIndex } from '../../kb/term-index.ts';
import type { Term } from '../../logic/term.ts';
import { canMeet, canRace, isHarmless, type Side } from './races.ts';
import { type Route, routesOf } from './routes.ts';
import type { AnyRule } from './rules.ts';
import { type Remark, warning } from './warning.ts';

const MOST_ACCESSES = 128;
/** How many accesses of other reactions each access, and each reaction in all, is compared with. */
const [MOST_RIVALS, MOST_COMPARISONS] = [8, 48];

const VERBS: Readonly<Record<Access['manner'], string>> = {
  read: 'reads',
  add: 'adds to',
  remove: 'removes from',
  derive: 'changes',
  reorder: 'changes',
};

/** The accesses of the reactions that can be ready in one kind of step, by target and manner. */
type Arena = Map<Access['target'], Map<Access['manner'], TermIndex<Side>>>;

const termsOf = ({ route, access }: Side): Term[] => [...route.args, ...access.args];

function nearestAccesses(program: Program, { reaction }: AnyRule): Access[] {
  const accesses: Access[] = [];
  for (const access of footprintOf(program, reaction!)) if (accesses.push(access) === MOST_ACCESSES) break;
  return accesses;
}

function* rivalsOf(arena: Arena, side: Side): Generator<Side> {
  const terms = termsOf(side);
  for (const [manner, index] of arena.get(side.access.target) ?? []) {
    if (!mannersClash(manner, side.access.manner)) continue;
    let tries = 0;
    for (const rival of index.candidates(terms)) {
      if (++tries > MOST_RIVALS) break;
      if (mayUnify(terms, termsOf(rival))) yield rival;
    }
  }
}

function remark({ rule, access: { target, manner, node } }: Side): Remark {
  const what = typeof target === 'string' ? target : 'what this pattern waits for';
  return { place: node.place, message: `${rule.name} ${VERBS[manner]} ${what} here` };
}

function orderDependent(side: Side, rival: Side): Diagnostic {
  const message = `the reactions ${rival.rule.name} and ${side.rule.name} can be ready together, and their order can matter`;
  const hint = 'give one a higher priority, or make their conditions exclude each other';
  const other = { place: rival.rule.pattern!.place, message: `this makes ${rival.rule.name} ready` };
  return warning('order-dependent', side.rule.pattern!.place, message, hint, [other, remark(rival), remark(side)]);
}

/** Each reaction is reported once, with the first earlier one that it races. */
function racesAmong(program: Program, peers: readonly AnyRule[]): Diagnostic[] {
  const routes = new Map(peers.map((rule) => [rule, routesOf(program, rule)]));
  const starters = new Map<Route['source'], Set<AnyRule>>();
  for (const [rule, own] of routes) for (const { source } of own) entryOf(starters, source, () => new Set()).add(rule);
  const arenas = new Map<Route['source'], Arena>();
  const arenaOf = ({ route }: Side): Arena => entryOf(arenas, route.source, () => new Map());

  const findRace = (sides: readonly Side[]): Diagnostic[] => {
    let comparisons = 0;
    const meetings = new Map<Route, Map<Route, boolean>>();
    for (const side of sides) {
      for (const rival of rivalsOf(arenaOf(side), side)) {
        if (isHarmless(program, side.access, rival.access)) continue;
        if (++comparisons > MOST_COMPARISONS) return [];
        const met = entryOf(meetings, side.route, () => new Map<Route, boolean>());
        if (entryOf(met, rival.route, () => canMeet(side, rival)) && canRace(program, side, rival))
          return [orderDependent(side, rival)];
      }
    }
    return [];
  };
  return [...routes].flatMap(([rule, own]) => {
    const contested = own.filter(({ source }) => starters.get(source)!.size > 1);
    const footprint = contested.length > 0 ? nearestAccesses(program, rule) : [];
    const sides = footprint.flatMap((access) => contested.map((route): Side => ({ rule, route, access, footprint })));
    const found = findRace(sides);
    for (const side of sides) {
      const byManner = entryOf(arenaOf(side), side.access.target, () => new Map());
      entryOf(byManner, side.access.manner, () => new TermIndex()).add(termsOf(side), side);
    }
    return found;
  });
}

export function orderDependentReactions(program: Program, rules: readonly AnyRule[]): Diagnostic[] {
  const groups = new Map<string, AnyRule[]>();
  for (const rule of rules) {
    if (rule.reaction && rule.reaction.coupling !== 'decoupled') entryOf(groups, rule.options!, () => []).push(rule);
  }
  return [...groups.values()].flatMap((peers) => (peers.length > 1 ? racesAmong(program, peers) : []));
}
