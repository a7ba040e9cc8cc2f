// How long `check` takes on rule bases of several shapes and sizes. Run `npm run build` first.
//   node bench/check.mjs [RULES...]     (default: 1000 10000)
import { analyse, check } from '../dist/index.js';

const PRELUDE = ':- input a(key, value), b(key, value).\n:- dynamic total/2.\ntotal(k0, 0).\nevent e0(K) :- a(K, _).\n';

const SHAPES = {
  sequences: (i) => `event hit${i}(V) :- a(k${i}, V) where V > 500 seq b(k${i}, _) within 5s.`,
  bands: (i) => `event band(K) :- a(K, V), V > ${i}, V < ${i + 1}.`,
  chain: (i) => `event e${i + 1}(K) :- e${i}(K), K \\== k${i}.`,
  reactions: (i) =>
    `reaction r${i} :- on a(K, V) if V > ${i}, V < ${i + 1} do retractall(total(K, _)), assert(total(K, ${i})).`,
  cascade: (i) => `reaction r${i} :- on e${i}(K) do assert(total(K, ${i})), emit(e${i + 1}(K)).`,
};

function millisecondsOf(work) {
  const start = performance.now();
  work();
  return Math.round(performance.now() - start);
}

const rows = [];
for (const rules of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000]) {
  for (const [shape, rule] of Object.entries(SHAPES)) {
    const text = PRELUDE + Array.from({ length: rules }, (_, i) => rule(i)).join('\n');
    let diagnostics;
    const checking = millisecondsOf(() => (diagnostics = check(text).diagnostics.length));
    rows.push({
      shape,
      rules,
      'check, ms': checking,
      'analyse alone, ms': millisecondsOf(() => analyse(text)),
      diagnostics,
    });
  }
}
console.table(rows);
