import type { Draft } from '../draft.ts';
import { partsOfSyntax, placeOf } from '../syntax.ts';
import { singletonsOf } from '../walk.ts';

export function warnOfSingletons({ statements, report }: Draft): void {
  for (const { whole } of statements) {
    const lonely = new Map(singletonsOf([whole.term]).map((variable): [unknown, string] => [variable, variable.name]));
    if (lonely.size === 0) continue;
    for (const part of partsOfSyntax(whole)) {
      const name = lonely.get(part.term);
      if (name === undefined || name.startsWith('_')) continue;
      report.warn('singleton', placeOf(part), `${name} is used only once`, `write _ or _${name} if that is meant`);
    }
  }
}
