// What the solver is told of terms and of the engine's arithmetic. A rounded result is an unknown function of its
// operands, of which only true things are said. Past 2^53 a bigint and a double can be equal and yet round
// differently, so there the function also takes a tag that names the expression.
import { real } from './formula.ts';

const SAFE = real(Number.MAX_SAFE_INTEGER);

export const SORTS = '(declare-datatypes ((T 0)) (((n (v Real)) (a (id Int)) (p (head T) (tail T)))))';

const MOST_LITERALS = 40;

/** Z3's own test for integers makes it search without end among unbounded reals, so proofs use axioms instead. */
export const definitions = (purpose: 'proof' | 'example'): string => `
${
  purpose === 'proof'
    ? '(declare-fun integral (Real) Bool) (declare-fun lifted (Int) Real)'
    : '(define-fun integral ((x Real)) Bool (is_int x)) (define-fun lifted ((i Int)) Real (to_real i))'
}
(declare-fun evaluable (T) Bool)
(declare-fun evaluated (T) Real)
(define-fun numeric ((x T)) Bool (or ((_ is n) x) (and ((_ is p) x) (evaluable x))))
(define-fun value ((x T)) Real (ite ((_ is n) x) (v x) (evaluated x)))
(define-fun whole ((x T)) Bool (and ((_ is n) x) (integral (v x))))
(define-fun size ((x Real)) Real (ite (< x 0.0) (- x) x))
(define-fun safe ((x Real)) Bool (and (<= x ${SAFE}) (>= x (- ${SAFE}))))
(define-fun down ((x Real)) Real (lifted (to_int x)))
(define-fun inward ((x Real)) Real (ite (< x 0.0) (- (down (- x))) (down x)))
(declare-fun summed (Real Real) Real)
(declare-fun added (Real Real Int) Real)
(declare-fun rounded (Real Int) Real)
(declare-fun multiplied (Real Real Int) Real)`;

/** What a proof is told of the integers that a formula names: that they are integers, with no others next to them. */
export function integerFacts(formula: string): string[] {
  if (!/\((integral|whole|added|summed|rounded|multiplied|down|inward) /.test(formula)) return [];
  const sizes = [...new Set(['0.0', ...(formula.match(/(?<![\d.])\d{1,15}\.0/g) ?? [])])].slice(0, MOST_LITERALS);
  const literals = sizes.flatMap((size) => (formula.includes(`(- ${size})`) ? [size, `(- ${size})`] : [size]));
  const apart = (y: string): string => `(or (= x ${y}) (<= x (- ${y} 1.0)) (>= x (+ ${y} 1.0)))`;
  return [
    ...literals.map((literal) => `(integral ${literal})`),
    `(forall ((x Real)) (! (=> (integral x) (and ${literals.map(apart).join(' ')})) :pattern ((integral x))))`,
    `(forall ((s T) (t T)) (! (let ((x (v s))) (=> (and (integral x) (integral (v t))) ${apart('(v t)')}))
      :pattern ((integral (v s)) (integral (v t)))))`,
    '(forall ((i Int)) (! (and (= (lifted i) (to_real i)) (integral (lifted i))) :pattern ((lifted i))))',
  ];
}

/** By the function that each is about. Rounding never crosses a double, such as one of the landmarks. */
export function axioms(landmarks: readonly number[]): ReadonlyMap<string, string> {
  const neverCrosses = (marks: readonly string[]): string =>
    marks.map((mark) => `(=> (<= e ${mark}) (<= r ${mark})) (=> (>= e ${mark}) (>= r ${mark}))`).join(' ');
  const marks = landmarks.map((landmark) => real(landmark));
  return new Map([
    [
      'summed',
      `(forall ((x Real) (y Real)) (! (and (= (summed x y) (+ x y))
        (=> (and (integral x) (or (integral y) (integral (- y)))) (integral (summed x y)))) :pattern ((summed x y))))`,
    ],
    [
      'added',
      `(forall ((x Real) (y Real) (t Int)) (! (let ((e (+ x y)) (r (added x y t))) (and
        ${neverCrosses(['0.0'])}
        (=> (and (integral x) (or (integral y) (integral (- y)))) (and (integral r) (=> (= t 0) (= r e))))
        (<= (size (- r e)) (* ${real(2 ** -50)} (+ (size x) (size y))))
        (=> (= t 0) (and ${neverCrosses(['x', 'y', ...marks])})))) :pattern ((added x y t))))`,
    ],
    [
      'rounded',
      `(forall ((e Real) (t Int)) (! (let ((r (rounded e t))) (and
        ${neverCrosses(['0.0'])}
        (<= (size (- r e)) (+ (* ${real(2 ** -50)} (size e)) ${real(2 ** -60)}))
        (=> (= t 0) (and (=> (and (integral e) (safe e)) (= r e)) ${neverCrosses(marks)})))) :pattern ((rounded e t))))`,
    ],
    [
      'multiplied',
      `(forall ((x Real) (y Real) (t Int)) (! (let ((r (multiplied x y t))) (and
        (=> (or (and (>= x 0.0) (>= y 0.0)) (and (<= x 0.0) (<= y 0.0))) (>= r 0.0))
        (=> (or (and (>= x 0.0) (<= y 0.0)) (and (<= x 0.0) (>= y 0.0))) (<= r 0.0))
        (=> (and (integral x) (integral y)) (integral r)))) :pattern ((multiplied x y t))))`,
    ],
  ]);
}
