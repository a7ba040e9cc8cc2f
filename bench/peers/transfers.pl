% Each event/3 is a transaction, which is undone if it overdraws. Counts those.
:- dynamic balance/2.

add(Account, Sum, New) :-
    once(retract(balance(Account, Old))),
    New is Old + Sum,
    assertz(balance(Account, New)).

pay(From, To, Sum) :- add(From, -Sum, Left), add(To, Sum, _), Left >= 0.

main :-
    forall(between(0, 9999, N), (atom_concat(a, N, Account), assertz(balance(Account, 1000)))),
    get_time(Start),
    aggregate_all(count, (event(From, To, Sum), \+ transaction(pay(From, To, Sum))), Count),
    get_time(End),
    Seconds is End - Start,
    format("~w ~6f~n", [Count, Seconds]).
