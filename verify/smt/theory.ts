// What the solver is told of terms and of the engine's arithmetic. A rounded result is an unknown function of its
// operands, of which only true things are said. Past 2^53 a bigint and a double can be equal and yet round
// differently, so there the function also takes a tag that names the expression.
import { real } from './formula.ts';

const SAFE = real(Number.MAX_SAFE_INTEGER);

export const DEFINITIONS = `
(declare-datatypes ((T 0)) (((n (v Real)) (a (id Int)) (p (head T) (tail T)))))
(declare-fun evaluable (T) Bool)
(declare-fun evaluated (T) Real)
(define-fun numeric ((x T)) Bool (or ((_ is n) x) (and ((_ is p) x) (evaluable x))))
(define-fun value ((x T)) Real (ite ((_ is n) x) (v x) (evaluated x)))
(define-fun whole ((x T)) Bool (and ((_ is n) x) (is_int (v x))))
(define-fun size ((x Real)) Real (ite (< x 0.0) (- x) x))
(define-fun safe ((x Real)) Bool (and (<= x ${SAFE}) (>= x (- ${SAFE}))))
(define-fun down ((x Real)) Real (to_real (to_int x)))
(define-fun inward ((x Real)) Real (ite (< x 0.0) (- (down (- x))) (down x)))
(declare-fun added (Real Real Int) Real)
(declare-fun rounded (Real Int) Real)
(declare-fun multiplied (Real Real Int) Real)`;

/** By the function that each is about. Rounding never crosses a double, such as one of the landmarks. */
export function axioms(landmarks: readonly number[]): ReadonlyMap<string, string> {
  const neverCrosses = (marks: readonly string[]): string =>
    marks.map((mark) => `(=> (<= e ${mark}) (<= r ${mark})) (=> (>= e ${mark}) (>= r ${mark}))`).join(' ');
  const marks = landmarks.map((landmark) => real(landmark));
  return new Map([
    [
      'added',
      `(forall ((x Real) (y Real) (t Int)) (! (let ((e (+ x y)) (r (added x y t))) (and
        ${neverCrosses(['0.0'])}
        (=> (and (is_int x) (is_int y)) (and (is_int r) (=> (= t 0) (= r e))))
        (<= (size (- r e)) (* ${real(2 ** -50)} (+ (size x) (size y))))
        (=> (= t 0) (and ${neverCrosses(['x', 'y', ...marks])})))) :pattern ((added x y t))))`,
    ],
    [
      'rounded',
      `(forall ((e Real) (t Int)) (! (let ((r (rounded e t))) (and
        ${neverCrosses(['0.0'])}
        (<= (size (- r e)) (+ (* ${real(2 ** -50)} (size e)) ${real(2 ** -60)}))
        (=> (= t 0) (and (=> (and (is_int e) (safe e)) (= r e)) ${neverCrosses(marks)})))) :pattern ((rounded e t))))`,
    ],
    [
      'multiplied',
      `(forall ((x Real) (y Real) (t Int)) (! (let ((r (multiplied x y t))) (and
        (=> (or (and (>= x 0.0) (>= y 0.0)) (and (<= x 0.0) (<= y 0.0))) (>= r 0.0))
        (=> (or (and (>= x 0.0) (<= y 0.0)) (and (<= x 0.0) (>= y 0.0))) (<= r 0.0))
        (=> (and (is_int x) (is_int y)) (is_int r)))) :pattern ((multiplied x y t))))`,
    ],
  ]);
}
