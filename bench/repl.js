// How long the REPL's answers take over a log like a hospital's: 1,050 cases of 15 events. After `npm run build`:
//   node bench/repl.js [CASES]
import { compile, Engine } from '../dist/index.js';

const MINUTE = 60_000;
const cases = Number(process.argv[2] ?? 1050);
const program = compile(`
  :- input triage(case), antibiotics(case), lab(case), admitted(case), released(case).
  event late(C) :- triage(C) seq no antibiotics(C) for 1h.
  event prompt(C) :- triage(C) seq antibiotics(C) within 1h.
  situation intensive_care(C) :- from admitted(C) until released(C).`);

const events = Array.from({ length: cases }, (_, number) => {
  const at = (type, minutes) => ({ type, case: `c${number}`, time: 1.4e12 + (number * 600 + minutes) * MINUTE });
  const labs = Array.from({ length: 11 }, (_, day) => at('lab', 10 + day * 1440));
  const stay = [at('admitted', 200), ...(number % 100 === 0 ? [] : [at('released', 3000)])];
  return [at('triage', 0), at('antibiotics', number % 3 === 0 ? 30 : 150), ...labs, ...stay];
})
  .flat()
  .sort((a, b) => a.time - b.time);

const engine = new Engine(program, { explain: true, undoable: true });
const questions = {
  [`feed ${events.length} events`]: () => events.forEach((event) => engine.push(event)),
  'intensive_care(C).': () => engine.query('intensive_care(C)').length,
  ':why late(c1)': () => engine.explain('late(c1)')[0].text,
  ':whynot late(c3)': () => engine.whyNot('late(c3)')[0].reason,
  ':whynot prompt(c1)': () => engine.whyNot('prompt(c1)')[0].reason,
  ':whynot intensive_care(c1)': () => engine.whyNot('intensive_care(c1)')[0].reason,
};
for (const [name, ask] of Object.entries(questions)) {
  const start = performance.now();
  const answer = ask();
  console.log(`${name.padEnd(28)} ${(performance.now() - start).toFixed(0).padStart(6)} ms  ${answer ?? ''}`);
}
