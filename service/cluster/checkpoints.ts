// Where a node starts from: a copy of a replica, with the number of the last message that is in it.
import type { KV } from '@nats-io/kv';
import type { Pointer, SharedLog } from './shared-log.ts';

const KEY = 'checkpoint';

export interface Image {
  readonly seq: number;
  /** The store's file. */
  readonly file: Buffer;
  /** JSON: what the replica holds beside its store. */
  readonly state: string;
}

interface Checkpoint {
  readonly seq: number;
  readonly file: Pointer;
  readonly state: Pointer;
}

export class Checkpoints {
  readonly #bucket: KV;
  readonly #log: SharedLog;

  constructor(bucket: KV, log: SharedLog) {
    this.#bucket = bucket;
    this.#log = log;
  }

  /** Undefined for a cluster that has not been founded. */
  async read(): Promise<Image | undefined> {
    const found = (await this.#bucket.get(KEY))?.json<Checkpoint>();
    if (found === undefined) return undefined;
    const [file, state] = await Promise.all([this.#log.get(found.file), this.#log.get(found.state)]);
    return { seq: found.seq, file, state: state.toString() };
  }

  /**
   * Does nothing, and says so, if there is one within `gap` messages. The log is kept from the checkpoint before, for
   * nodes that are behind.
   */
  async write({ seq, file, state }: Image, gap: number): Promise<boolean> {
    const log = this.#log;
    const entry = await this.#bucket.get(KEY);
    const old = entry?.json<Checkpoint>();
    if (old !== undefined && seq - old.seq < gap) return false;
    const checkpoint = { seq, file: await log.put(file), state: await log.put(Buffer.from(state)) };
    await this.#bucket.put(KEY, JSON.stringify(checkpoint), { previousSeq: entry?.revision ?? 0 });
    if (old === undefined) return true;
    await log.drop([...old.file, ...old.state]);
    if (old.seq > 0) await log.purgeThrough(old.seq);
    return true;
  }
}
