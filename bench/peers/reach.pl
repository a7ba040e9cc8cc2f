% Incremental tabling. Counts the nodes that come into or go out of reach, after each event/3.
:- dynamic link/2 as incremental.
:- table reachable/1 as incremental.

reachable(Node) :- link(n0, Node).
reachable(Node) :- reachable(Via), link(Via, Node), Node \== n0.

change(up, From, To) :- assertz(link(From, To)).
change(down, From, To) :- once(retract(link(From, To))).

step(Type-From-To, Before-Count0, After-Count) :-
    change(Type, From, To),
    findall(Node, reachable(Node), Nodes),
    sort(Nodes, After),
    ord_symdiff(Before, After, Changed),
    length(Changed, More),
    Count is Count0 + More.

main :-
    findall(Type-From-To, event(Type, From, To), Events),
    get_time(Start),
    foldl(step, Events, []-0, _-Count),
    get_time(End),
    Seconds is End - Start,
    format("~w ~6f~n", [Count, Seconds]).
