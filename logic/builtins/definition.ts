import { deref, Var, type Term } from '../term.ts';
import { Unbound } from '../thrown.ts';
import { unify, type Trail } from '../unify.ts';

export interface Builtin {
  /**
   * A letter for each argument: `+` must be ground, `-` may be anything and is ground on success, `?` may be anything
   * and is not bound by the call. A call is ready if any mode fits.
   */
  readonly modes: readonly string[];
  /** The arguments that are goals, once `extra` arguments are added. */
  readonly closures?: readonly { readonly position: number; readonly extra: number }[];
  /**
   * For calls whose `+` arguments are ground, which are its inputs. With no `-` in its mode, `run` says whether the call
   * succeeds; with one, it gives that argument's only value, or undefined for failure.
   */
  readonly direct?: { readonly mode: string; readonly run: Run };
  /** Set if it does arithmetic: whether a call with these arguments failed because a value was missing. */
  readonly metNull?: (args: readonly Term[]) => boolean;
}

type Run = (...inputs: Term[]) => Term | boolean | undefined;

/** Success or failure; or tuples, each to be unified with the arguments; or undefined to run the library's clauses. */
export type Outcome = boolean | Iterable<readonly Term[]> | undefined;

/** The arguments are dereferenced at top level. */
export type Solve = (args: readonly Term[], trail: Trail) => Outcome;

export interface Definition extends Builtin {
  /** Absent for what the solver or the library defines. */
  readonly solve?: Solve;
}

/** By name; the arity is the length of the modes. */
export type Definitions = readonly (readonly [name: string, definition: Definition])[];

export const inLibrary: Solve = () => undefined;

/**
 * A built-in with at most one solution in its first mode, where `run` serves compiled rules and the solver alike.
 * The solver turns to `otherwise` when an input is not bound far enough for `run`.
 */
export function functional(modeList: string, run: Run, otherwise?: Solve): Definition {
  const modes = modeList.split(' ');
  const mode = modes[0]!;
  const output = mode.indexOf('-');
  const solve: Solve = (args, trail) => {
    const inputs = output < 0 ? args : args.toSpliced(output, 1);
    if (otherwise && inputs.some((input) => input instanceof Var)) return otherwise(args, trail);
    try {
      const result = run(...inputs);
      return typeof result === 'boolean' ? result : result !== undefined && unify(args[output]!, result, trail);
    } catch (error) {
      if (otherwise && error instanceof Unbound) return otherwise(args, trail);
      throw error;
    }
  };
  return { modes, direct: { mode: mode.replaceAll('?', '+'), run }, solve };
}

/** A built-in of two arguments, each a function of the other. */
export const reversible = (
  forward: (a: Term) => Term | undefined,
  backward: (b: Term) => Term | undefined,
): Definition =>
  functional('+- -+', forward, ([a, b], trail) => {
    const result = backward(deref(b!));
    return result !== undefined && unify(a!, result, trail);
  });

/** A built-in that only the solver runs. */
export const relational = (modeList: string, solve?: Solve): Definition => ({ modes: modeList.split(' '), solve });
