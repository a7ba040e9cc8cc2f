// Each workload as special-purpose JavaScript: the reference for its records, and the practical limit on its speed.
// Each calls `give` with a record's kind, type and args. All rely on the streams' having one event a millisecond.
import { numbered, START } from './streams.js';

function filter(events, give) {
  const watched = new Set(numbered('s', 100));
  for (let i = 0; i < events.length; i++) {
    const trade = events[i];
    if (trade.price * trade.qty <= 900_000 || !watched.has(trade.symbol)) continue;
    give({ kind: 'event', type: 'big', args: [trade.symbol, trade.price] });
  }
}

function sequence(events, give) {
  // For each key, the attempts under way, as flat triples: the start, a's value, and b's value or -1.
  const keys = new Map();
  for (let i = 0; i < events.length; i++) {
    const { type, time, key, value } = events[i];
    const now = (time - START) | 0;
    let own = keys.get(key);
    if (own === undefined) keys.set(key, (own = { size: 0, cells: [] }));
    const { cells, size } = own;
    if (type === 'a') {
      cells[size] = now;
      cells[size + 1] = value;
      cells[size + 2] = -1;
      own.size += 3;
      continue;
    }
    let kept = 0;
    for (let at = 0; at < size; at += 3) {
      if (cells[at] < now - 60_000) continue;
      const first = cells[at + 1];
      const second = cells[at + 2];
      if (type === 'c' && second !== -1 && value > second) {
        give({ kind: 'event', type: 'rising', args: [key, first, second, value] });
        continue;
      }
      cells[kept++] = cells[at];
      cells[kept++] = first;
      cells[kept++] = type === 'b' && second === -1 && value > first ? value : second;
    }
    own.size = kept;
  }
}

function absence(events, give) {
  const unshipped = new Set();
  for (let i = 0; i < events.length; i++) {
    const { type, id } = events[i];
    if (type === 'order') unshipped.add(id);
    else unshipped.delete(id);
    if (i < 30_000) continue;
    const due = events[i - 30_000];
    if (due.type === 'order' && unshipped.delete(due.id)) give({ kind: 'event', type: 'late', args: [due.id] });
  }
}

function window(events, give) {
  const SPAN = 60_001;
  const [books, bookAt] = [new Map(), new Array(SPAN).fill(null)];
  for (let i = 0, slot = 0; i < events.length; i++, slot = slot + 1 === SPAN ? 0 : slot + 1) {
    if (i >= SPAN) {
      const gone = events[i - SPAN];
      bookAt[slot].turnover -= gone.price * gone.qty;
      bookAt[slot].volume -= gone.qty;
    }
    const { symbol, price, qty } = events[i];
    let book = books.get(symbol);
    if (book === undefined) books.set(symbol, (book = { turnover: 0, volume: 0 }));
    bookAt[slot] = book;
    book.turnover += price * qty;
    book.volume += qty;
    if (100 * price * book.volume > 108 * book.turnover) give({ kind: 'event', type: 'spike', args: [symbol, price] });
  }
}

function rules(events, give) {
  const watchers = new Map(numbered('k', 1000).map((key, i) => [key, { name: `hit_${i}`, size: 0, waiting: [] }]));
  for (let i = 0; i < events.length; i++) {
    const event = events[i];
    if (event.type === 'c' || (event.type === 'a' && event.value <= 500)) continue;
    const watcher = watchers.get(event.key);
    if (event.type === 'a') watcher.waiting[watcher.size++] = event;
    else {
      while (watcher.size > 0) {
        const { time, value } = watcher.waiting[--watcher.size];
        if (time >= event.time - 5000) give({ kind: 'event', type: watcher.name, args: [value] });
      }
    }
  }
}

function situations(events, give) {
  const [guarded, states] = [new Set(numbered('z', 10)), new Map()];
  for (let i = 0; i < events.length; i++) {
    const { type, v } = events[i];
    let state = states.get(v);
    if (state === undefined) states.set(v, (state = { zone: '', isSlow: false }));
    if (type === 'enter' && guarded.has(events[i].zone)) state.zone = events[i].zone;
    else if (type === 'slow') state.isSlow = true;
    if (state.isSlow && state.zone !== '') {
      const kind = type === 'enter' || type === 'slow' ? 'began' : 'ended';
      give({ kind, type: 'loitering', args: [v, state.zone] });
    }
    if (type === 'leave') state.zone = '';
    else if (type === 'fast') state.isSlow = false;
  }
}

/** Each reached node remembers the one that it was reached by, so only the loss of such a link needs a search. */
function reach(events, give) {
  const nodes = new Map(numbered('n', 2000).map((name) => [name, { name, next: [], previous: [], by: null }]));
  nodes.get('n0').by = nodes.get('n0');
  const spread = (start, by) => {
    start.by = by;
    const reached = [start];
    for (const node of reached) {
      for (const next of node.next) {
        if (next.by !== null) continue;
        next.by = node;
        reached.push(next);
      }
    }
    return reached;
  };
  const drop = (list, node) => {
    const last = list.pop();
    if (last !== node) list[list.indexOf(node)] = last;
  };
  const lose = (start) => {
    const doubtful = [start];
    for (const node of doubtful) for (const next of node.next) if (next.by === node) doubtful.push(next);
    for (const node of doubtful) node.by = null;
    for (const node of doubtful) {
      for (const other of node.previous) if (node.by === null && other.by !== null) spread(node, other);
    }
    return doubtful.filter(({ by }) => by === null);
  };
  for (let i = 0; i < events.length; i++) {
    const source = nodes.get(events[i].from);
    const target = nodes.get(events[i].to);
    if (events[i].type === 'down') {
      drop(source.next, target);
      drop(target.previous, source);
      if (target.by !== source) continue;
      for (const { name } of lose(target)) give({ kind: 'ended', type: 'reachable', args: [name] });
    } else {
      source.next.push(target);
      target.previous.push(source);
      if (source.by === null || target.by !== null) continue;
      for (const { name } of spread(target, source)) give({ kind: 'began', type: 'reachable', args: [name] });
    }
  }
}

function transfers(events, give) {
  const purses = new Map(numbered('a', 10_000).map((account) => [account, { held: 1000 }]));
  for (let i = 0; i < events.length; i++) {
    const transfer = events[i];
    const purse = purses.get(transfer.from);
    if (purse.held >= transfer.amount) {
      purse.held -= transfer.amount;
      purses.get(transfer.to).held += transfer.amount;
    } else give({ kind: 'rollback', type: 'pay', time: transfer.time });
  }
}

export const BY_HAND = { filter, sequence, absence, window, rules, situations, reach, transfers };
