// The cycles that have no meaning.
import type { Place } from '../../logic/source.ts';
import { shortestPath, stronglyConnected } from '../digraph.ts';
import type { Draft } from '../draft.ts';
import { calleesOf, dependencies } from '../graph.ts';
import type { Goal, Key } from '../program.ts';
import { eventNeeds, type Need } from '../ranks.ts';
import { Refusal } from '../report.ts';
import { subgoals } from '../walk.ts';

interface Edge {
  readonly to: Key;
  readonly place: Place;
  /** The construct that needs all of the callee's solutions first, if one does. */
  readonly through?: string;
}

function edgesOf(goal: Goal, through?: string): Edge[] {
  const own = calleesOf(goal).map((to) => ({
    to,
    place: goal.place,
    through: goal.kind === 'builtin' ? goal.name : through,
  }));
  const around = (child: Goal): string | undefined => {
    if (goal.kind === 'not') return '\\+';
    if (goal.kind === 'aggregate' || goal.kind === 'findall') return goal.kind;
    return goal.kind === 'if' && child === goal.condition ? 'if' : through;
  };
  return [...own, ...subgoals(goal).flatMap((child) => edgesOf(child, around(child)))];
}

const LONGEST_SHOWN = 20;

function cycleText(steps: readonly string[]): string {
  const shown = steps.length > LONGEST_SHOWN ? [...steps.slice(0, LONGEST_SHOWN - 2), '...', steps.at(-1)] : steps;
  return shown.join(' -> ');
}

export function checkStratification({ program, report }: Draft): void {
  const graph = dependencies(program);
  const edgesFrom = (key: Key): Edge[] => program.predicates.get(key)!.clauses.flatMap(({ body }) => edgesOf(body));
  for (const component of graph.components) {
    const { key, kind } = program.predicates.get(component[0]!)!;
    if (kind === 'helper' || kind === 'action' || !graph.isRecursive(key)) continue;
    const isBad = ({ to, through }: Edge): boolean => through !== undefined && graph.componentOf(to) === component;
    const from = component.find((member) => edgesFrom(member).some(isBad));
    if (from === undefined) continue;
    const edge = edgesFrom(from).find(isBad)!;
    const inside = (member: Key): Key[] => [...graph.calls(member)].filter((to) => graph.componentOf(to) === component);
    const path = shortestPath(edge.to, from, inside);
    const edges = [edge, ...path.slice(1).map((to, index) => edgesFrom(path[index]!).find((next) => next.to === to)!)];
    const cycle = cycleText([
      from,
      ...edges.map(({ to, through }) => (through === undefined ? to : `${through} ${to}`)),
    ]);
    const construct = edge.through === 'if' ? 'the condition of ->' : edge.through!;
    const related = edges.length > 1 ? [{ place: edges.at(-1)!.place, message: 'the cycle closes here' }] : undefined;
    const hint = `this needs all of ${edge.to} first`;
    report.add(
      new Refusal(
        'unstratified',
        edge.place,
        `${from} depends on itself through ${construct}: ${cycle}`,
        hint,
        related,
      ),
    );
  }
}

export function checkEventRecursion({ program: { events }, report }: Draft): void {
  const needs = new Map<Key, Need[]>();
  for (const { key, rules } of events.values()) {
    needs.set(
      key,
      rules.flatMap(({ pattern }) => eventNeeds(pattern)).filter(({ firm }) => firm),
    );
  }
  const needed = (key: Key): Key[] => needs.get(key)!.map(({ on }) => on);
  for (const component of stronglyConnected(events.keys(), needed)) {
    const members = new Set(component);
    const from = component[0]!;
    const need = needs.get(from)!.find(({ on }) => members.has(on));
    if (!need) continue;
    const cycle = cycleText([
      from,
      ...shortestPath(need.on, from, (key) => needed(key).filter((on) => members.has(on))),
    ]);
    const hint = 'an event rule can be recursive only through the left side of a seq';
    report.add(
      new Refusal('unstratified', need.place, `${from} is derived from itself at one position: ${cycle}`, hint),
    );
  }
}
