// Seeded streams, one event a millisecond. Each takes `below(n)`, a random whole number under n, and gives a function
// from a time to the event at that time. A shorter stream is a prefix of a longer one.

export const START = Date.UTC(2024, 0, 1, 9);

export const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** Marsaglia's xorshift. */
export function randomBelow(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

export function eventsOf(stream, count, seed) {
  const at = stream(randomBelow(seed));
  return Array.from({ length: count }, (_, index) => at(START + index));
}

export function trades(below) {
  const symbols = numbered('s', 1000);
  return (time) => ({
    type: 'trade',
    time,
    symbol: symbols[below(1000)],
    price: 9000 + below(2001),
    qty: 1 + below(100),
  });
}

export const letters = (keyCount) => (below) => {
  const [types, keys] = [['a', 'b', 'c'], numbered('k', keyCount)];
  return (time) => ({ type: types[below(3)], time, key: keys[below(keyCount)], value: below(1000) });
};

/** Nineteen orders in twenty are shipped, 1 to 40 s later. Orders take the milliseconds that shipments leave. */
export function orders(below) {
  const promised = new Map();
  let placed = 0;
  return (time) => {
    if (promised.has(time)) {
      const shipment = { type: 'shipment', time, id: promised.get(time) };
      promised.delete(time);
      return shipment;
    }
    const order = { type: 'order', time, id: `o${placed++}` };
    for (let isSettled = below(20) === 0; !isSettled;) {
      const due = time + 1000 + below(39_001);
      isSettled = !promised.has(due);
      if (isSettled) promised.set(due, order.id);
    }
    return order;
  };
}

/** 10,000 vessels, each of which by turns enters and leaves one of 50 zones, and by turns slows and speeds up. */
export function vessels(below) {
  const [names, zones] = [numbered('v', 10_000), numbered('z', 50)];
  const [zoneOf, slow] = [new Map(), new Set()];
  return (time) => {
    const v = names[below(names.length)];
    if (below(2) === 0) {
      if (slow.delete(v)) return { type: 'fast', time, v };
      slow.add(v);
      return { type: 'slow', time, v };
    }
    const zone = zoneOf.get(v) ?? zones[below(zones.length)];
    if (zoneOf.delete(v)) return { type: 'leave', time, v, zone };
    zoneOf.set(v, zone);
    return { type: 'enter', time, v, zone };
  };
}

/** Links among 2,000 nodes go up and down, with about 3,000 up at once. The first eight, from n0, stay up. */
export function links(below) {
  const nodes = numbered('n', 2000);
  const [up, removable] = [new Set(), []];
  return (time) => {
    if (removable.length >= 2900 + below(201)) {
      const [{ from, to }] = removable.splice(below(removable.length), 1);
      up.delete(from + to);
      return { type: 'down', time, from, to };
    }
    const isLasting = up.size < 8;
    let [from, to] = isLasting ? [nodes[0], nodes[up.size + 1]] : [];
    while (from === to || up.has(from + to)) [from, to] = [nodes[below(2000)], nodes[below(2000)]];
    up.add(from + to);
    if (!isLasting) removable.push({ from, to });
    return { type: 'up', time, from, to };
  };
}

export function payments(below) {
  const accounts = numbered('a', 10_000);
  return (time) => {
    const [payer, other] = [below(10_000), below(9999)];
    const [from, to] = [accounts[payer], accounts[other < payer ? other : other + 1]];
    return { type: 'transfer', time, from, to, amount: 1 + below(600) };
  };
}
