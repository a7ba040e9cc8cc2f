// A goal given to once/1, findall/3 and the like runs as the program's own, so it cannot name a private predicate.
// A predicate that also has a native form recurses through a private twin, so that the native form is tried only once.
export const LIBRARY_TEXT: string = String.raw`
otherwise.
repeat.
repeat :- repeat.
once(G) :- G, !.
ignore(G) :- ( G -> true ; true ).
not(G) :- \+ G.
forall(G, Test) :- \+ ( G, \+ Test ).
catch(G, Ball, Recovery) :- '$catch'(G, Ball, Recovery).
'^'(_, G) :- G.

findall(T, G, L) :- findall(T, G, L, []).
findall(T, G, L, Tail) :- new_bag(B), ( G, bag_add(B, T), fail ; bag_items(B, L, Tail) ).

bagof(T, Quantified, L) :-
  free_variables(T, Quantified, W, G),
  (  W == [] -> findall(T, G, L), L \== []
  ;  findall(W-T, G, Pairs), keysort(Pairs, Sorted), group_by_witness(Sorted, Groups), member(W-L, Groups)
  ).
setof(T, G, Set) :- bagof(T, G, L), sort(L, Set).

aggregate_all(Spec, _, _) :- var(Spec), !, unknown_aggregate(Spec).
aggregate_all(count, G, N) :- !, findall(x, G, L), length(L, N).
aggregate_all(count(T), G, N) :- !, findall(T, G, L), length(L, N).
aggregate_all(bag(T), G, L) :- !, findall(T, G, L).
aggregate_all(set(T), G, Set) :- !, findall(T, G, L), sort(L, Set).
aggregate_all(sum(E), G, Sum) :- !, values(E, _, G, Pairs), pairs_keys(Pairs, Vs), sum_list(Vs, Sum).
aggregate_all(max(E), G, V) :- !, aggregate_all(max(E, _), G, max(V, _)).
aggregate_all(min(E), G, V) :- !, aggregate_all(min(E, _), G, min(V, _)).
aggregate_all(max(E, W), G, Max) :- !, values(E, W, G, Pairs), sort(1, '@>=', Pairs, [V-Best|_]), Max = max(V, Best).
aggregate_all(min(E, W), G, Min) :- !, values(E, W, G, Pairs), sort(1, '@=<', Pairs, [V-Best|_]), Min = min(V, Best).
aggregate_all(Spec, _, _) :- unknown_aggregate(Spec).
values(E, W, G, Pairs) :- new_bag(B), ( G, value_unless_null(E, V), bag_add(B, V-W), fail ; bag_items(B, Pairs, []) ).

member(X, [Y|Ys]) :- member_from(Ys, X, Y).
member_from(_, X, X).
member_from([Y|Ys], X, _) :- member_from(Ys, X, Y).

append(A, B, AB) :- joined(A, B, AB).
joined([], L, L).
joined([X|A], B, [X|AB]) :- joined(A, B, AB).
append(Ls, L) :- all_joined(Ls, L).
all_joined([], []).
all_joined([A|Ls], L) :- joined(A, Rest, L), all_joined(Ls, Rest).

nth0(I, L, X) :- nth(I, 0, L, X).
nth1(I, L, X) :- nth(I, 1, L, X).
nth(I, Base, [Y|Ys], X) :- var(I), !, nth_from(Ys, Y, Base, I, X).
nth(I, Base, [Y|Ys], X) :- I >= Base, nth_from(Ys, Y, Base, I, Found), !, X = Found.
nth_from(_, X, I, I, X).
nth_from([Y|Ys], _, Here, I, X) :- Next is Here + 1, nth_from(Ys, Y, Next, I, X).

last(L, X) :- joined(_, [X], L).
reverse(L, R) :- same_length(L, R), reverse(L, R).
same_length([], []).
same_length([_|A], [_|B]) :- same_length(A, B).
nextto(X, Y, L) :- joined(_, [X, Y|_], L).

select(X, [X|L], L).
select(X, [Y|L], [Y|Rest]) :- select(X, L, Rest).
select(X, [X|L], Y, [Y|L]).
select(X, [Z|Xs], Y, [Z|Ys]) :- select(X, Xs, Y, Ys).
selectchk(X, L, Rest) :- select(X, L, Found), !, Rest = Found.
permutation(L, P) :- same_length(L, P), permuted(L, P).
permuted([], []).
permuted([Y|Ys], [X|P]) :- select(X, [Y|Ys], Rest), permuted(Rest, P).

subset([], _).
subset([X|Xs], L) :- memberchk(X, L), subset(Xs, L).
subtract(A, B, Outside) :- sifted(A, B, _, Outside).
intersection(A, B, Inside) :- sifted(A, B, Inside, _).
union(A, B, L) :- sifted(A, B, _, Outside), joined(Outside, B, L).
sifted([], _, [], []).
sifted([X|Xs], B, In, Out) :-
  ( memberchk(X, B) -> In = [X|In1], Out = Out1 ; In = In1, Out = [X|Out1] ),
  sifted(Xs, B, In1, Out1).

pairs_keys(Pairs, Ks) :- pairs_keys_values(Pairs, Ks, _).
pairs_values(Pairs, Vs) :- pairs_keys_values(Pairs, _, Vs).
pairs_keys_values([], [], []).
pairs_keys_values([K-V|Pairs], [K|Ks], [V|Vs]) :- pairs_keys_values(Pairs, Ks, Vs).

include(G, L, In) :- partition(G, L, In, _).
exclude(G, L, Out) :- partition(G, L, _, Out).
partition(_, [], [], []).
partition(G, [X|Xs], In, Out) :-
  ( call(G, X) -> In = [X|In1], Out = Out1 ; In = In1, Out = [X|Out1] ),
  partition(G, Xs, In1, Out1).

maplist(_, []).
maplist(G, [A|As]) :- call(G, A), maplist(G, As).
maplist(_, [], []).
maplist(G, [A|As], [B|Bs]) :- call(G, A, B), maplist(G, As, Bs).
maplist(_, [], [], []).
maplist(G, [A|As], [B|Bs], [C|Cs]) :- call(G, A, B, C), maplist(G, As, Bs, Cs).
maplist(_, [], [], [], []).
maplist(G, [A|As], [B|Bs], [C|Cs], [D|Ds]) :- call(G, A, B, C, D), maplist(G, As, Bs, Cs, Ds).

foldl(_, [], V, V).
foldl(G, [A|As], V0, V) :- call(G, A, V0, V1), foldl(G, As, V1, V).
foldl(_, [], [], V, V).
foldl(G, [A|As], [B|Bs], V0, V) :- call(G, A, B, V0, V1), foldl(G, As, Bs, V1, V).
foldl(_, [], [], [], V, V).
foldl(G, [A|As], [B|Bs], [C|Cs], V0, V) :- call(G, A, B, C, V0, V1), foldl(G, As, Bs, Cs, V1, V).

predsort(G, L, Sorted) :- length(L, N), merge_sort(N, G, L, _, Result), !, Sorted = Result.
merge_sort(0, _, L, L, []) :- !.
merge_sort(1, _, [X|L], L, [X]) :- !.
merge_sort(N, G, L, Rest, Sorted) :-
  Half is N // 2, Other is N - Half,
  merge_sort(Half, G, L, Middle, A), merge_sort(Other, G, Middle, Rest, B), merged(A, B, G, Sorted).
merged([], L, _, L) :- !.
merged(L, [], _, L) :- !.
merged([A|As], [B|Bs], G, L) :- call(G, Order, A, B), !, merged_by(Order, A, As, B, Bs, G, L).
merged_by('<', A, As, B, Bs, G, [A|L]) :- merged(As, [B|Bs], G, L).
merged_by('=', A, As, _, Bs, G, L) :- merged([A|As], Bs, G, L).
merged_by('>', A, As, B, Bs, G, [B|L]) :- merged([A|As], Bs, G, L).
`;
