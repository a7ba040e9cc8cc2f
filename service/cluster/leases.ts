// Which node runs which partition: one table in a key-value bucket, changed only by compare-and-set.
//
// Invariants:
// - A node adds only itself. Any node removes one that has gone silent.
// - Silence is counted in a node's own heartbeats as they come back to it, so a node that was paused or cut off does
//   not take the others for dead.
// - Each lease has a higher term than the one before it on that partition.
import { randomUUID } from 'node:crypto';
import type { KV } from '@nats-io/kv';
import type { NatsConnection } from '@nats-io/transport-node';

export const BEAT_MS = 500;
const SILENT_BEATS = 8;
const TABLE = 'leases';

interface Lease {
  readonly node: string;
  readonly term: number;
}

export interface Table {
  /** The oldest leads. */
  readonly members: readonly string[];
  /** By partition. */
  readonly leases: readonly Lease[];
}

/** Shares the partitions evenly among the members, and moves as few as that allows. */
export function rebalanced({ leases }: Table, members: readonly string[], count: number): Table {
  if (members.length === 0) return { members, leases };
  const room = new Map(
    members.map((node, index) => [node, Math.floor((count + members.length - 1 - index) / members.length)]),
  );
  const takes = (node: string): boolean => {
    const left = room.get(node) ?? 0;
    if (left > 0) room.set(node, left - 1);
    return left > 0;
  };
  const kept = Array.from({ length: count }, (_, index) => leases[index] && takes(leases[index].node) && leases[index]);
  return {
    members,
    leases: kept.map((lease, index) => lease || { node: members.find(takes)!, term: (leases[index]?.term ?? 0) + 1 }),
  };
}

export class Leases {
  readonly node: string = randomUUID();
  table: Table = { members: [], leases: [] };
  readonly #connection: NatsConnection;
  readonly #bucket: KV;
  readonly #subject: string;
  readonly #count: number;
  /** For each member, the heartbeats of this node since its last. */
  #silences = new Map<string, number>();
  #confirmed = -Infinity;

  constructor(connection: NatsConnection, bucket: KV, subject: string, count: number) {
    this.#connection = connection;
    this.#bucket = bucket;
    this.#subject = subject;
    this.#count = count;
    connection.subscribe(subject, { callback: (_, message) => this.#heard(message.string()) });
  }

  /** The terms of this node's leases, by partition. */
  get held(): Map<number, number> {
    return new Map(this.table.leases.flatMap(({ node, term }, index) => (node === this.node ? [[index, term]] : [])));
  }

  /** It stops being true before the others can have removed this node. */
  get leads(): boolean {
    return this.table.members[0] === this.node && performance.now() - this.#confirmed < (SILENT_BEATS - 2) * BEAT_MS;
  }

  beat(): void {
    this.#connection.publish(this.#subject, this.node);
  }

  /** Joins, if this node is no member, and removes the silent. */
  review(): Promise<void> {
    return this.#change((members) => [
      ...new Set([...members.filter((node) => this.#silences.get(node)! < SILENT_BEATS), this.node]),
    ]);
  }

  leave(): Promise<void> {
    return this.#change((members) => members.filter((node) => node !== this.node));
  }

  async #change(choose: (members: readonly string[]) => string[]): Promise<void> {
    const asked = performance.now();
    const entry = await this.#bucket.get(TABLE);
    this.#adopt(entry?.json<Table>() ?? { members: [], leases: [] });
    this.#confirmed = asked;
    const members = choose(this.table.members);
    if (members.join() === this.table.members.join()) return;
    const table = rebalanced(this.table, members, this.#count);
    await this.#bucket.put(TABLE, JSON.stringify(table), { previousSeq: entry?.revision ?? 0 });
    this.#adopt(table);
  }

  #adopt(table: Table): void {
    this.table = table;
    this.#silences = new Map(table.members.map((node) => [node, this.#silences.get(node) ?? 0]));
  }

  #heard(node: string): void {
    if (node === this.node) for (const [other, silence] of this.#silences) this.#silences.set(other, silence + 1);
    if (this.#silences.has(node)) this.#silences.set(node, 0);
  }
}
