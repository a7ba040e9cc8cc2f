import type { ClusterOptions } from '../service/cluster/joining.ts';
import { UsageError } from './command.ts';

const MOST_PARTITIONS = 1024;

export type ClusterFlags = Partial<Record<'cluster' | 'partitions' | 'name' | 'store', string>> & {
  readonly watch?: boolean;
};

function serverAt(text: string): URL {
  if (/^(nats|tls):\/\/[^/]+\/?$/.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError('--cluster takes servers such as nats://HOST:4222 or tls://HOST:4222, with commas between');
}

/** Undefined for a service on its own. `stem` is the rule file's name. */
export function clusterOf(flags: ClusterFlags, stem: string): ClusterOptions | undefined {
  const { cluster, partitions, name = stem.replace(/[^\w-]/g, '_').slice(0, 64) } = flags;
  const misplaced = (cluster === undefined ? (['partitions', 'name'] as const) : (['store', 'watch'] as const)).find(
    (flag) => flags[flag],
  );
  if (misplaced) throw new UsageError(`--${misplaced} ${cluster === undefined ? 'needs' : 'cannot go with'} --cluster`);
  if (cluster === undefined) return undefined;
  if (!/^[\w-]{1,64}$/.test(name)) throw new UsageError(`--name is up to 64 letters, digits, _ and -, not "${name}"`);
  if (partitions !== undefined && !(/^[1-9]\d*$/.test(partitions) && Number(partitions) <= MOST_PARTITIONS))
    throw new UsageError(`--partitions is a number from 1 to ${MOST_PARTITIONS}, not "${partitions}"`);
  return { servers: cluster.split(',').map(serverAt), name, partitions: partitions ? Number(partitions) : undefined };
}
