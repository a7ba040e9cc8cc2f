// Z3, asked in SMT-LIB. It is called on this thread and bounded by its own count of work, so it starts no worker and
// gives the same answers on any machine.
import type { Z3LowLevel } from 'z3-solver';
import type { Budget } from '../budget.ts';
import { FALSE, type Formula, TRUE } from './formula.ts';
import type { Symbols, Value } from './symbols.ts';
import { axioms, definitions, integerFacts, SORTS } from './theory.ts';

const WORK_PER_QUESTION = 200_000;
const LONGEST_QUESTION = 400_000;
const MOST_LANDMARKS = 16;

/** A number, or the number of an atom. */
export type Assigned = number | { readonly atom: number } | undefined;

type Expression = string | Expression[];

function parse(text: string): Expression[] {
  const open: Expression[][] = [[]];
  for (const token of text.match(/[()]|[^\s()]+/g) ?? []) {
    if (token === '(') open.push([]);
    else {
      const item = token === ')' ? open.pop()! : token;
      open.at(-1)!.push(item);
    }
  }
  return open[0]!;
}

function numberOf(expression: Expression): number {
  if (typeof expression === 'string') return Number(expression);
  const [operator, a, b] = expression;
  return operator === '-' ? -numberOf(a!) : operator === '/' ? numberOf(a!) / numberOf(b!) : NaN;
}

function assigned([constructor, content]: Expression): Assigned {
  const number = content === undefined ? NaN : numberOf(content);
  if (!Number.isFinite(number)) return undefined;
  return constructor === 'n' ? number : { atom: number };
}

let loading: Promise<Z3LowLevel> | undefined;

export class Solver {
  readonly #z3: Z3LowLevel;
  readonly #context: ReturnType<Z3LowLevel['Z3']['mk_context']>;
  readonly #symbols: Symbols;
  readonly #axioms: ReadonlyMap<string, string>;
  readonly #answers = new Map<Formula, boolean>();

  static async start(symbols: Symbols, landmarks: readonly number[]): Promise<Solver> {
    return new Solver(await (loading ??= import('z3-solver').then(({ init }) => init())), symbols, landmarks);
  }

  private constructor(z3: Z3LowLevel, symbols: Symbols, landmarks: readonly number[]) {
    const config = z3.Z3.mk_config();
    this.#z3 = z3;
    this.#context = z3.Z3.mk_context(config);
    z3.Z3.del_config(config);
    this.#symbols = symbols;
    this.#axioms = axioms(landmarks.filter((mark) => Math.abs(mark) < 2 ** 53).slice(0, MOST_LANDMARKS));
    this.#run(`(set-option :smt.mbqi false)(set-option :smt.auto_config false)${SORTS}`);
  }

  /** False also when the solver cannot tell. */
  isImpossible(formula: Formula, budget: Budget): boolean {
    if (formula === FALSE || formula === TRUE) return formula === FALSE;
    let answer = this.#answers.get(formula);
    if (answer === undefined) {
      answer = this.#ask(formula, undefined, budget, (status) => status === 'unsat');
      this.#answers.set(formula, answer);
    }
    return answer;
  }

  /** The values in some case where the formula holds. */
  example(formula: Formula, values: readonly Value[], budget: Budget): Assigned[] | undefined {
    if (formula === FALSE) return undefined;
    const asked = values.join(' ');
    return this.#ask(formula, asked, budget, (status) => {
      if (status !== 'sat') return undefined;
      const [pairs] = parse(this.#run(`(get-value (${asked}))`)) as Expression[][][];
      return pairs!.map(([, value]) => assigned(value!));
    });
  }

  close(): void {
    this.#z3.Z3.del_context(this.#context);
  }

  /** `asked` are the values that an example is wanted for. */
  #ask<Answer>(formula: Formula, asked: string | undefined, budget: Budget, read: (status: string) => Answer): Answer {
    budget.spend(1 + formula.length / 5000);
    if (formula.length > LONGEST_QUESTION) return read('unknown');
    const facts = [...this.#axioms].filter(([name]) => formula.includes(`(${name} `)).map(([, axiom]) => axiom);
    const assertions = [...facts, ...(asked ? [] : integerFacts(formula)), formula]
      .map((fact) => `(assert ${fact})`)
      .join('');
    this.#run(
      `(push)${definitions(asked ? 'example' : 'proof')}${this.#symbols.declarations(`${formula} ${asked ?? ''}`)}${assertions}`,
    );
    const status = this.#run(`(set-option :rlimit ${WORK_PER_QUESTION})(check-sat)(set-option :rlimit 0)`);
    const answer = read(status.trim());
    this.#run('(pop)');
    return answer;
  }

  #run(commands: string): string {
    const output: string = this.#z3.em.ccall(
      'Z3_eval_smtlib2_string',
      'string',
      ['number', 'string'],
      [this.#context, commands],
    );
    if (output.includes('(error') && !/resource limit|canceled/.test(output)) throw new Error(`Z3: ${output}`);
    return output;
  }
}
